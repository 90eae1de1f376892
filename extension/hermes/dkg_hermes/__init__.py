"""What runs inside Hermes: thin shells that offer the runtime as a memory provider, as plain tools and as a command."""
