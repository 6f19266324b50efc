"""Finds the resources that a page's HTML and CSS reference, so that they can be prefetched."""

import re
import string
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

import ada_url
from parsel import Selector
from w3lib.encoding import html_to_unicode

from legacy_crawler.model.fields import is_web_url
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.resources.css_references import find_css_urls

REFERENCING_TAGS = ("script", "link", "style", "img", "source", "input", "video", "iframe", "frame")
# Scripts are enabled in a rendered page, so resources in <noscript> are never requested.
INERT_TAGS = ("noscript", "template")
SCRIPT_TYPE = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script", re.IGNORECASE)
RESOURCE_TYPE_BY_REL = {"stylesheet": "Stylesheet", "icon": "Image", "modulepreload": "Script"}
RESOURCE_TYPE_BY_PRELOAD = {
    "script": "Script",
    "style": "Stylesheet",
    "image": "Image",
    "font": "Font",
}
RESOURCE_URL_START = re.compile(r"\s*[^\s#]")
SRCSET_URL = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|\s[^,]*|$)")


class Reference(NamedTuple):
    url: str
    type: str
    uses_cors: bool = False


def find_html_references(response: HttpResponse) -> list[Reference]:
    charset, text = response.decode()
    root = Selector(text=text, type="html").root
    for inert in list(root.iter(INERT_TAGS)):
        inert.clear()
    bases = (base.get("href") for base in root.iter("base") if "href" in base.attrib)
    base = _resolve_url(response.url, next(bases, ""), charset) or response.url
    references: list[Reference] = []
    for element in root.iter(REFERENCING_TAGS):
        if element.tag == "style":
            references += _find_css_references(element.text or "")
        elif element.tag != "source" or element.getparent().tag == "picture":
            references += _find_element_references(element.tag, element.attrib)
    for style in root.xpath("descendant::*/@style"):
        references += _find_css_references(style)
    return _resolve_references(base, references, charset)


def find_stylesheet_references(response: HttpResponse) -> list[Reference]:
    return _parse_stylesheet(response.url, response.content_type, response.body)


@lru_cache(maxsize=32)
def _parse_stylesheet(url: str, content_type: str, body: bytes) -> list[Reference]:
    return _resolve_references(
        url, _find_css_references(html_to_unicode(content_type, body)[1]), "utf-8"
    )


def _find_element_references(tag: str, attributes: Mapping[str, str]) -> list[Reference]:
    source, type_attribute = attributes.get("src", ""), attributes.get("type", "").strip().lower()
    uses_cors = "crossorigin" in attributes
    match tag:
        case "script" if SCRIPT_TYPE.fullmatch(type_attribute) and "nomodule" not in attributes:
            return [Reference(source, "Script", uses_cors or type_attribute == "module")]
        case "iframe" | "frame" if "srcdoc" not in attributes:
            return [Reference(source, "Document")]
        case "img" | "source":
            candidates = SRCSET_URL.findall(attributes.get("srcset", ""))
            return [Reference(url, "Image", uses_cors) for url in (source, *candidates)]
        case "input" if type_attribute == "image":
            return [Reference(source, "Image")]
        case "video":
            return [Reference(attributes.get("poster", ""), "Image")]
        case "link":
            relations = attributes.get("rel", "").lower().split()
            types = RESOURCE_TYPE_BY_REL | {
                "preload": RESOURCE_TYPE_BY_PRELOAD.get(attributes.get("as", "").lower(), "")
            }
            uses_cors = uses_cors or "modulepreload" in relations
            url = attributes.get("href", "")
            return [Reference(url, types[name], uses_cors) for name in relations if types.get(name)]
    return []


def _find_css_references(css: str) -> list[Reference]:
    return [
        Reference(url, resource_type, uses_cors=resource_type == "Font")
        for url, resource_type in find_css_urls(css)
    ]


def _resolve_references(
    base: str, references: Iterable[Reference], charset: str
) -> list[Reference]:
    non_empty = (
        reference
        for reference in dict.fromkeys(references)
        if RESOURCE_URL_START.match(reference.url)
    )
    absolute = (
        reference._replace(url=_resolve_url(base, reference.url, charset))
        for reference in non_empty
    )
    return [reference for reference in absolute if reference.url]


def _resolve_url(base: str, url: str, charset: str) -> str:
    """Return the HTTP URL that the browser would request, or an empty string."""
    path, separator, query = url.partition("#")[0].partition("?")
    with suppress(ValueError):
        if not query.isascii() and not charset.startswith("utf"):
            query = quote(query, string.printable, charset, "xmlcharrefreplace")
        if is_web_url(absolute := ada_url.join_url(base, path + separator + query)):
            return absolute
    return ""
