"""Plain data shared by every layer: terms, plans, answers, records and errors."""
