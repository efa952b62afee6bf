"""Applying a policy or a scorer to new domains."""
