"""The gate: runs a package on a copy, and compares the tables that it writes with the paper's."""
