"""The HTML pages: a report for each meeting, and the index."""
