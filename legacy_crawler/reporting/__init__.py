"""Terminal output: progress, the closing summary and the report of `try`."""
