"""Reaches a language model and prices the call."""
