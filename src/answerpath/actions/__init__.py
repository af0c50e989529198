"""What each verb of `Workspace` does."""
