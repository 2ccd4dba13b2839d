"""Findings on untouched papers: the scan, the sample, and reviewers' labels."""
