"""Other programs' files as transcripts. read.py is the way in."""
