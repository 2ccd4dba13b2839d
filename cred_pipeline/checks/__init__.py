"""What code can prove about a package."""
