"""Testing a study on a later release of its database."""
