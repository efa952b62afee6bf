"""One-versus-all SVMs."""
