"""A transcript in, a Summary out. `summarize.py` is the only way in."""
