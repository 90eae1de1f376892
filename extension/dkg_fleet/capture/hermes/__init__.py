"""Hermes' sessions, which it keeps in a SQLite database."""
