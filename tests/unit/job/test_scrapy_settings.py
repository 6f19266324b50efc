import pytest
from scrapy.settings import Settings, default_settings

from legacy_crawler.job.scrapy_settings import read_scrapy_settings
from legacy_crawler.job.unsupported_settings import ALTERNATIVES, check_settings_are_supported
from legacy_crawler.model.errors import UserError


def test_scrapy_defaults_do_not_count_as_set():
    settings = read_scrapy_settings(Settings())
    assert (settings.field_defaults, settings.default_headers) == ({}, {})
    assert settings.max_concurrency == settings.max_concurrency_per_host == 0


def test_settings_fill_in_only_the_fields_that_the_task_omits():
    values = {"DOWNLOAD_TIMEOUT": "1.5", "RETRY_TIMES": 9, "RETRY_ENABLED": 0, "ROBOTSTXT_OBEY": 1}
    fields = read_scrapy_settings(Settings(values)).apply_field_defaults({"ignoreRobotsTxt": True})
    assert fields == {"ignoreRobotsTxt": True, "pageLoadTimeout": 1500, "maxPageRetryCount": 0}


@pytest.mark.parametrize("value", ["soon", "-1", "inf", "nan"])
@pytest.mark.parametrize("name", ["DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "CONCURRENT_REQUESTS"])
def test_invalid_number_is_rejected_by_name(name, value):
    with pytest.raises(UserError, match=f"The setting {name} is invalid"):
        read_scrapy_settings(Settings({name: value}))


@pytest.mark.parametrize("name", ALTERNATIVES)
def test_unsupported_setting_is_rejected_unless_it_has_its_default(name):
    default = vars(default_settings).get(name)
    check_settings_are_supported(Settings({name: default}))
    with pytest.raises(UserError, match=name):
        check_settings_are_supported(
            Settings({name: not default if type(default) is bool else "77"})
        )
