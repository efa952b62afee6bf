"""Classify: answers for new domains, and their review."""
