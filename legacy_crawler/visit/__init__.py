"""One page: loading it, running the task's functions in it, and finding its links."""
