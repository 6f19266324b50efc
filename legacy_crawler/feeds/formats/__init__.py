"""The formats, as Scrapy exporters. Each is imported only when it is used."""

from scrapy.utils.misc import load_object

from legacy_crawler.feeds.formats.base import RowExporter
from legacy_crawler.model.errors import UserError

EXPORTERS = {
    "json": f"{__name__}.json.JsonExporter",
    "jsonl": f"{__name__}.json.JsonLinesExporter",
    "jsonlines": f"{__name__}.json.JsonLinesExporter",
    "jl": f"{__name__}.json.JsonLinesExporter",
    "csv": f"{__name__}.csv.CsvExporter",
    "xlsx": f"{__name__}.xlsx.XlsxExporter",
    "html": f"{__name__}.html.HtmlExporter",
    "xml": f"{__name__}.xml.XmlExporter",
    "rss": f"{__name__}.xml.RssExporter",
}
TABLE_FORMATS = frozenset({"csv", "xlsx", "html"})
LINE_FORMATS = frozenset({"jsonl", "jsonlines", "jl"})


def load_exporter_class(format_name: str) -> type[RowExporter]:
    if format_name not in EXPORTERS:
        raise UserError(f"There is no format {format_name!r}; try {', '.join(EXPORTERS)}.")
    exporter: type[RowExporter] = load_object(EXPORTERS[format_name])
    return exporter


def get_media_type(format_name: str) -> str:
    """Return the Content-Type of the output of `stream_view`."""
    return load_exporter_class(format_name).media_type
