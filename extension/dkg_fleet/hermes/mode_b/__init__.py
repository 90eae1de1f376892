"""The server for Prismer's Mode B."""
