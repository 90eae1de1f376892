"""The way to the node and back."""
