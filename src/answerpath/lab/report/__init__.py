"""From a run's trials to contrasts, guards and the report."""
