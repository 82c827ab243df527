"""Who spoke, by voice."""
