"""What a user reads is the replay of their log of changes on the original transcript and minutes."""
