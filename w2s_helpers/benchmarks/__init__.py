"""The tasks, and their readers."""
