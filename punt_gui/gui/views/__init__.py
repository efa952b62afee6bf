"""The four views, each of which has the whole window."""
