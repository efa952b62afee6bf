"""Finding and classifying the domains of whole proteins, against a pack of references."""
