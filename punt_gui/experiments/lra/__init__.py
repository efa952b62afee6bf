"""The LRA paper's ROC tasks."""
