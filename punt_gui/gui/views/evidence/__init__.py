"""The evidence on one domain, as Inspect and Classify both show it."""
