"""The base class of the formats, and their value conversions."""

import codecs
from collections.abc import Mapping, Sequence
from typing import IO, Any, ClassVar

import orjson
from itemadapter import is_item
from scrapy.exporters import BaseItemExporter, PythonItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from legacy_crawler.feeds.formats.columns import ColumnPath
from legacy_crawler.feeds.view import View
from legacy_crawler.model.errors import UserError


class RowExporter(BaseItemExporter):
    """Writes JSON values. Of `view` it reads only the options that concern its format."""

    media_type: ClassVar[str]
    is_appendable: ClassVar[bool] = False
    """Whether the concatenation of two files is a valid file."""
    accepts_json_bytes: ClassVar[bool] = False
    """Whether an item may be JSON bytes."""
    encoding_errors: ClassVar[str] = "strict"

    def __init__(
        self,
        file: IO[bytes],
        *,
        view: View | None = None,
        tempdir: str | None = None,
        column_paths: Sequence[ColumnPath] = (),
        indent: int | None = 0,
        **options: Any,
    ) -> None:
        super().__init__(dont_fail=True, indent=indent, **options)
        self.file = file
        self.view = view or View()
        self.tempdir = tempdir
        self.column_paths = column_paths
        """For one page of a larger table: the columns of that table."""
        self.row_separator = "" if indent is None else "\n"
        """As in Scrapy, an `indent` of None puts a JSON or XML document on one line."""
        self.charset = self.encoding or "utf-8"
        self.is_utf8 = codecs.lookup(self.charset).name == "utf-8"
        self.text_encoder = codecs.getincrementalencoder(self.charset)(self.encoding_errors)
        fields = self.fields_to_export or {}
        self.output_names = (
            fields if isinstance(fields, Mapping) else {name: name for name in fields}
        )
        self.apply_options(**self._kwargs)

    def apply_options(self) -> None:
        """Apply the feed's `item_export_kwargs`. An unknown one raises `TypeError`."""

    def start_exporting(self) -> None:
        pass

    def export_item(self, item: Any) -> None:
        if type(item) is not dict and is_item(item):
            item = convert_to_json_value(item)
        if self.output_names and isinstance(item, dict):
            item = {
                output_name: item.get(name)
                for name, output_name in self.output_names.items()
                if name in item or self.export_empty_fields
            }
        self.export_row(item)

    def export_row(self, row: Any) -> None:
        raise NotImplementedError

    def finish_exporting(self) -> None:
        pass

    def close(self) -> None:
        """Release temporary files, whether or not the export was finished."""

    def write(self, text: str) -> None:
        try:
            self.file.write(self.text_encoder.encode(text))
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise UserError(f"{self.charset} cannot encode {character!r}. Use utf-8.") from None


def convert_to_json_value(item: Any) -> Any:
    """Apply an item's field serializers, and convert dates, decimals and sets as Scrapy does."""
    plain = PythonItemExporter().export_item(item) if is_item(item) else item
    return orjson.loads(orjson.dumps(plain, ScrapyJSONEncoder().default, orjson.OPT_NON_STR_KEYS))


def format_scalar(value: Any) -> str:
    """Format a scalar as JavaScript does, and null as an empty string."""
    if isinstance(value, str):
        return value
    return "" if value is None else orjson.dumps(value).decode()
