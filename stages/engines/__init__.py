"""Speech engines: the interface that a run knows, and one subpackage for each engine."""
