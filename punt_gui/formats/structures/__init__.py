"""Protein backbones and 3Di strings."""
