"""The punting paper's experiments."""
