"""A reader for each format of scores."""
