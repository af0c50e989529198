"""From a question to a plan: link, search, score, learn."""
