"""The papers' experiments, the new-release test and the report."""
