"""Identities, proxies, address rules and downloads, for the browser and Scrapy alike."""
