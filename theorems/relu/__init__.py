"""ReLU networks without uncertainty."""
