ADDONS = {"legacy_crawler.addon.Addon": 0}
SPIDER_MODULES = [f"{__package__}.spiders"]
LOG_LEVEL = "INFO"
