"""A Scrapy project of its own, which enables the add-on."""
