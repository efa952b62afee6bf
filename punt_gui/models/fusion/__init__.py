"""The fused model, which turns every scorer's evidence into class probabilities."""
