"""Resource policies: who downloads a page's resources, the browser or the crawler."""
