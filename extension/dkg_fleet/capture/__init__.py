"""What may be stored of a conversation, and in which form."""
