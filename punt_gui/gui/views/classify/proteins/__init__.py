"""Finding the domains of whole proteins, whatever study is open."""
