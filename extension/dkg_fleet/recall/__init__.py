"""What a model is shown of memory, unasked or on request."""
