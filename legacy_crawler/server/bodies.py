"""Reads a request's body, with a size limit that also applies after decompression."""

import zlib

import brotli  # type: ignore[import-untyped]
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from legacy_crawler.model.limits import MEGABYTE
from legacy_crawler.server.errors import ApiError

MAX_BODY_BYTES = 16 * MEGABYTE
GZIP_OR_ZLIB_WBITS = zlib.MAX_WBITS | 32


async def read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(body)
    encoding = request.headers.get("Content-Encoding", "identity").strip().lower()
    if not body or encoding == "identity":
        return bytes(body)
    return await run_in_threadpool(_decompress_body, bytes(body), encoding)


def _decompress_body(body: bytes, encoding: str) -> bytes:
    if encoding not in DECOMPRESSORS:
        message = f"Content-Encoding should be one of {', '.join(DECOMPRESSORS)}."
        raise ApiError(415, "unsupported-content-encoding", message)
    try:
        decompressed, is_complete = DECOMPRESSORS[encoding](body)
    except zlib.error, brotli.error:
        decompressed, is_complete = b"", False
    _check_size(decompressed)
    if not is_complete:
        raise ApiError(400, "invalid-request", f"The body is not valid {encoding}.")
    return decompressed


def _decompress_zlib(body: bytes) -> tuple[bytes, bool]:
    decompressor = zlib.decompressobj(GZIP_OR_ZLIB_WBITS)
    return decompressor.decompress(body, MAX_BODY_BYTES + 1), decompressor.eof


def _decompress_brotli(body: bytes) -> tuple[bytes, bool]:
    decompressor = brotli.Decompressor()
    return decompressor.process(
        body, output_buffer_limit=MAX_BODY_BYTES + 1
    ), decompressor.is_finished()


DECOMPRESSORS = {"gzip": _decompress_zlib, "deflate": _decompress_zlib, "br": _decompress_brotli}


def _check_size(body: bytes | bytearray) -> None:
    if len(body) > MAX_BODY_BYTES:
        message = f"The body is over the limit of {MAX_BODY_BYTES // MEGABYTE} MB."
        raise ApiError(413, "request-too-large", message)
