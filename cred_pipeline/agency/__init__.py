"""The agency study: tasks, conditions and the five checks."""
