"""Embeddings from ESM-2, and the scores taken from them."""
