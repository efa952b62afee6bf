"""Downloading a release of SCOPe, CATH or ECOD."""
