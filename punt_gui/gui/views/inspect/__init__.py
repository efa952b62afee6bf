"""Inspect: the mistakes, and the evidence for each."""
