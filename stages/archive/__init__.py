"""All meetings of an output folder together: search, questions, actions, digests and the index."""
