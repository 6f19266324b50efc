"""What a task, a request and a cookie are. No I/O."""
