"""Errors, arms, workspaces and scoring."""
