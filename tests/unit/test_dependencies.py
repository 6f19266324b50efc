"""The declared dependencies against the lock file and the package's imports."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[2]


def read_requirements(file_name):
    lines = (CHECKOUT / file_name).read_text().splitlines()
    return [Requirement(line) for line in lines if line and not line.startswith("#")]


def iterate_imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_lock_file_pins_every_declared_dependency_within_its_range():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    declared = read_requirements("requirements.txt")
    declared += map(Requirement, project["dependency-groups"]["dev"])
    locked_versions = {
        canonicalize_name(pin.name): str(pin.specifier).removeprefix("==")
        for pin in read_requirements("requirements.lock")
    }
    unsatisfied = [
        str(requirement)
        for requirement in declared
        if locked_versions.get(canonicalize_name(requirement.name), "0")
        not in requirement.specifier
    ]
    assert not unsatisfied, "Run: scripts/lock"


def test_every_third_party_import_of_the_package_is_declared():
    declared = {canonicalize_name(each.name) for each in read_requirements("requirements.txt")}
    imported = {
        module.partition(".")[0]
        for path in CHECKOUT.glob("legacy_crawler/**/*.py")
        for module in iterate_imported_modules(path)
    }
    third_party = imported - sys.stdlib_module_names - {"legacy_crawler", "settings_profiles"}
    distributions = packages_distributions()
    undeclared = {
        module
        for module in third_party
        if declared.isdisjoint(map(canonicalize_name, distributions.get(module, [])))
    }
    assert not undeclared, "Add their distributions to requirements.txt"
