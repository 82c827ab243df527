"""A transcript in, a Summary out. `make.make_minutes` is the only way in."""
