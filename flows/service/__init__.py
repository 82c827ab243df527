"""The service: its start-up, the runner and the watcher."""
