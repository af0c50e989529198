"""What a language model is shown, and how its reply is read and checked against that."""
