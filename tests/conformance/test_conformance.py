import pytest

from tests.conformance.runner import CASE_NAMES, load_case, run_case
from tests.conformance.variants import EXCLUDED_CASES, build_extra_fields


@pytest.mark.parametrize(
    ("variant", "name"),
    [
        (variant, name)
        for name in CASE_NAMES
        for variant, excluded_names in EXCLUDED_CASES.items()
        if name not in excluded_names
    ],
)
def test_crawl_matches_expected_records_and_requests(variant, name):
    failures = run_case(name, build_extra_fields(variant, name))
    assert not failures, "\n".join([load_case(name)["about"], *failures])


def test_every_exclusion_names_an_existing_case():
    assert set().union(*EXCLUDED_CASES.values()) <= set(CASE_NAMES)
