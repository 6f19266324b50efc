"""The crawler's downloader and spider middlewares."""
