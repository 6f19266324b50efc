"""Applies the modules of settings_profiles/ that `-a profile=` names."""

import pkgutil
from functools import reduce
from importlib import import_module
from operator import or_
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

import settings_profiles
from legacy_crawler import settings as project
from legacy_crawler.model.errors import UserError


def apply_profiles(settings: BaseSettings, names: str) -> None:
    """Later profiles override earlier ones and the settings module, but not the command line."""
    profiles = [_load_profile_settings(name.strip()) for name in names.split(",") if name.strip()]
    for name in {name for profile in profiles for name in profile}:
        values = [profile[name] for profile in profiles if name in profile]
        if isinstance(values[-1], dict):
            _merge_dict_setting(settings, name, reduce(or_, values))
        else:
            settings.set(name, values[-1], "project")


def _merge_dict_setting(settings: BaseSettings, name: str, entries: dict[str, Any]) -> None:
    priority = settings.getpriority(name) or 0
    if isinstance(settings[name], BaseSettings):
        settings[name].update(entries, "project")
    elif priority > SETTINGS_PRIORITIES["project"]:
        settings.set(name, entries | settings.getdict(name), priority)
    else:
        settings.set(name, settings.getdict(name) | entries, "project")


def _load_profile_settings(profile: str) -> dict[str, Any]:
    """Omit the settings imported from this project, which would override a host project's."""
    profile_names = [module.name for module in pkgutil.iter_modules(settings_profiles.__path__)]
    if profile not in profile_names:
        raise UserError(f"There is no profile {profile!r}; try {', '.join(profile_names)}.")
    return {
        name: value
        for name, value in vars(import_module(f"settings_profiles.{profile}")).items()
        if name.isupper() and (name, value) not in vars(project).items()
    }
