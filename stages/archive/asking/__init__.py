"""Answers a question from all meetings."""
