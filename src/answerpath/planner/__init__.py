"""From a question to a plan. One network reads every question: `tables` and `graphs` show it their data."""
