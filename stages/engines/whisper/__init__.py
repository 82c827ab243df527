"""What belongs to the Whisper model, whichever engine runs it."""
