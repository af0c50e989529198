"""Asking: which data may be used, which strategy answers, batches, and what a failure becomes."""
