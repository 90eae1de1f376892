"""Prismer's Mode B contract, served from inside the gateway as a small front on the gateway's own API."""
