"""Delivered results: their minutes, correcting them, and finding things across them."""
