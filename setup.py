"""For scrapyd-deploy, which builds its egg through this file. pyproject.toml holds the rest."""

from setuptools import setup

setup()
