"""The check: whether a line of the minutes rests on what was said."""
