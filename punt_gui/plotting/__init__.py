"""Figures and tables as plain data, and the files made from them."""
