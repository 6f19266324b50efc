"""Log formatting and filtering: removes secrets, terminal escapes and start-up messages."""
