"""What the user changed, applied to a transcript and to its minutes."""
