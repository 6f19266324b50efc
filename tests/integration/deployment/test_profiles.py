"""Settings profiles, and the task defaults that they define."""

import gzip
import json
from pkgutil import iter_modules

import pytest
from scrapy.settings import Settings

import settings_profiles
from legacy_crawler.job.task_source import read_task
from legacy_crawler.model.parsing import build_task, find_unknown_fields
from legacy_crawler.profiles import apply_profiles

MINIMAL_TASK = {"startUrls": ["http://127.0.0.1/"]}


def read_task_fields(settings, **fields):
    return read_task(json.dumps(MINIMAL_TASK | fields), settings).fields


@pytest.mark.parametrize(
    "name", [module.name for module in iter_modules(settings_profiles.__path__)]
)
def test_profile_is_complete_settings_module_with_valid_task_defaults(name):
    settings = Settings()
    settings.setmodule(f"settings_profiles.{name}")
    assert "legacy_crawler.addon.Addon" in settings["ADDONS"]
    fields = read_task_fields(settings)
    assert build_task(fields).start_urls
    assert list(find_unknown_fields(fields)) == []


def test_task_overrides_command_line_which_overrides_profiles():
    settings = Settings()
    settings.set("LEGACY_TASK_DEFAULTS", '{"pageLoadTimeout": 5, "loadCss": true}', "cmdline")
    apply_profiles(settings, "development, polite")
    task = build_task(read_task_fields(settings, loadCss=False, maxCrawledPages=None))
    assert (task.load_css, task.page_load_timeout) == (False, 5)
    assert (task.max_parallel_requests, task.max_crawled_pages) == (1, 20)


def test_s3_profile_uploads_in_addition_to_other_feeds(crawl, site, s3):
    task = {"startUrls": [site({"/": "hello"}).build_url()]}
    result = crawl(task, "-a", "profile=s3", env=s3.env | {"LEGACY_S3_BUCKET": f"{s3.name}/shop"})
    [key] = s3.list_keys()
    assert key.startswith("shop/")
    assert [json.loads(gzip.decompress(s3.read(key)))] == result.records


def test_s3_profile_without_bucket_fails(crawl):
    result = crawl(MINIMAL_TASK, env={"SCRAPY_SETTINGS_MODULE": "settings_profiles.s3"})
    assert result.status == 1
    assert "set LEGACY_S3_BUCKET" in result.log
