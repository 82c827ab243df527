"""Finding the lines that are worth a minute."""
