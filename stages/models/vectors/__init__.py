"""Sentence vectors, which stand for what a text means in any of fifty languages."""
