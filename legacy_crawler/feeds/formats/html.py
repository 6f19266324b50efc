"""An HTML document with one table."""

from collections.abc import Iterator
from typing import Any

from legacy_crawler.feeds.formats.base import format_scalar
from legacy_crawler.feeds.formats.table import TableExporter
from legacy_crawler.feeds.markup import escape_text, quote_attribute

HEAD = """\
<!DOCTYPE html>
<html>
<head>
<meta charset={charset}>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Crawling results</title>
<style>
:root {{ color-scheme: light dark; font: 14px system-ui, sans-serif }}
table {{ border-collapse: collapse }}
th, td {{ border: 1px solid #8884; padding: 4px 8px; text-align: start; vertical-align: top }}
th {{ position: sticky; top: 0; background: Canvas }}
td {{ white-space: pre-wrap }}
</style>
</head>
<body>
"""


class HtmlExporter(TableExporter):
    media_type = "text/html; charset=utf-8"
    encoding_errors = "xmlcharrefreplace"

    def write_table(self, header: list[str], rows: Iterator[list[Any]]) -> None:
        self.write(HEAD.format(charset=quote_attribute(self.charset)))
        self.write(f"<table>\n<thead>\n{_format_row('th', header)}</thead>\n<tbody>\n")
        for row in rows:
            self.write(_format_row("td", row))
        self.write("</tbody>\n</table>\n</body>\n</html>\n")


def _format_row(tag: str, values: list[Any]) -> str:
    cells = "".join(f"<{tag}>{escape_text(format_scalar(value))}</{tag}>" for value in values)
    return f"<tr>{cells}</tr>\n"
