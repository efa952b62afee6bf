"""Explore: the controls, and the plots that follow them."""
