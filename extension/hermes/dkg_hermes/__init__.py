"""What runs inside Hermes: thin shells that offer dkg_tools as a memory provider, as plain tools and as a command."""
