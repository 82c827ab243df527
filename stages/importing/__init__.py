"""Transcripts as other programs and people save them."""
