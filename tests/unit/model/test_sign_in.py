import pytest

from legacy_crawler.model.request import Page, Request
from legacy_crawler.model.sign_in import get_redirect_target


@pytest.mark.parametrize(
    ("requested", "loaded", "expected"),
    [
        ("/p/1", "/login;jsessionid=7?next=/p/1", "http://a/login"),
        ("/i.php?id=1", "/i.php?route=login&next=i.php%3Fid%3D1", "http://a/i.php?route=login"),
        ("/p/1", "/p/1/", None),
        ("/i.php?id=1", "/i.php?id=1&lang=en", None),
        ("/i.php?id=1&ref=mail", "/i.php?id=1", None),
    ],
)
def test_redirect_target_names_another_page_without_its_return_url(requested, loaded, expected):
    request = Request(f"http://a{requested}", "", "StartUrl", "")
    assert get_redirect_target(Page(request, loaded_url=f"http://a{loaded}")) == expected
