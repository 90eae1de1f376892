"""Export, import and erase."""
