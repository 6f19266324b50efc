"""Components that follow a crawl through signals."""
