"""JSON and JSON Lines."""

from typing import Any

import orjson
from scrapy.utils.serialize import ScrapyJSONEncoder

from legacy_crawler.feeds.formats.base import RowExporter


class JsonLinesExporter(RowExporter):
    media_type = "application/jsonl; charset=utf-8"
    is_appendable = True
    accepts_json_bytes = True

    def apply_options(self, **encoder_options: Any) -> None:
        self._fallback_encoder = None
        """For the options and encodings that orjson does not support."""
        if encoder_options or not self.is_utf8:
            options: dict[str, Any] = {"ensure_ascii": not self.is_utf8} | encoder_options
            self._fallback_encoder = ScrapyJSONEncoder(**options)

    def export_item(self, item: Any) -> None:
        if type(item) is not bytes:
            super().export_item(item)
        elif self._fallback_encoder or self.output_names:
            super().export_item(orjson.loads(item))
        else:
            self.export_row(item)

    def export_row(self, row: Any) -> None:
        self._write_row(b"", row, b"\n")

    def _write_row(self, prefix: bytes, row: Any, suffix: bytes) -> None:
        if self._fallback_encoder:
            self.write(prefix.decode() + self._fallback_encoder.encode(row) + suffix.decode())
        else:
            self.file.write(prefix + (row if type(row) is bytes else orjson.dumps(row)) + suffix)


class JsonExporter(JsonLinesExporter):
    media_type = "application/json; charset=utf-8"
    is_appendable = False

    def apply_options(self, **encoder_options: Any) -> None:
        layout = {"indent": self.indent} if self.indent and self.indent > 0 else {}
        super().apply_options(**layout | encoder_options)
        self._prefix = self.row_separator.encode()
        self._next_prefix = b"," + self._prefix

    def start_exporting(self) -> None:
        self.write("[")

    def export_row(self, row: Any) -> None:
        self._write_row(self._prefix, row, b"")
        self._prefix = self._next_prefix

    def finish_exporting(self) -> None:
        self.write(f"{self.row_separator}]\n")
