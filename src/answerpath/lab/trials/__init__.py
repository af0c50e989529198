"""What each arm shows a model, running the trials, and scoring the replies."""
