"""The routes under /console: what the web pages need beyond the API."""
