"""The routes under /v2, as Apify has them."""
