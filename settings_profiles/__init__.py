"""Settings for common set-ups, chosen with `-a profile=NAME` or SCRAPY_SETTINGS_MODULE."""
