"""Choosing a setting for a goal, measuring it on held-out families, and making its policy."""
