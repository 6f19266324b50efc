"""A crawl as a child process: attached to a caller of `crawl()`, or detached for the server."""
