"""What every stage stands on: files, the sandbox, the result store and parallel jobs."""
