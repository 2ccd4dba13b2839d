"""Reads a replication package: its files, prose, tables, numbers and code."""
