"""A transcript in, a Summary out. `summarize.summarize` is the only way in."""
