"""What a model is asked about a package, and the reading of its reply."""
