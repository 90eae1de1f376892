"""Taking into the store what releases 1.0.0 and 1.1.0 kept in files of their own."""
