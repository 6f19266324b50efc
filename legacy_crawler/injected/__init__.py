"""The JavaScript that runs in pages, and the channel between it and Python."""
