"""Decompresses response bodies in chunks of bounded size, and detects truncation."""

import zlib
from collections.abc import Callable, Generator, Iterator
from compression import zstd
from enum import IntFlag
from itertools import chain

import brotli  # type: ignore[import-untyped]

from legacy_crawler.model import limits
from legacy_crawler.model.load_errors import LoadError, LoadErrorCode, build_size_error

CHUNK_BYTES = 256 * 1024
MAX_CODINGS = 5
# Of gzip members or zstd frames. Empty ones take time, and add nothing to the size.
MAX_FRAMES = 10_000
GZIP_MAGIC = b"\x1f\x8b"
GZIP_HEADER_BYTES = 10
GZIP_TRAILER_BYTES = 8
FLUSH_MARKER = b"\0\0\xff\xff"
EMPTY_FINAL_BLOCK = b"\x03\0"
# RFC 9659 limits the window, and so the decoder's memory, to 8 MB.
ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 23}

type Chunks = Iterator[bytes]


class GzipFlag(IntFlag):
    HEADER_CRC = 2
    EXTRA = 4
    NAME = 8
    COMMENT = 16


def decode_body(chunks: Chunks, content_encoding: str) -> Chunks:
    """Raises `LoadError`. As in a browser, a body with an unknown coding is not decoded."""
    codings = [name for value in content_encoding.lower().split(",") if (name := value.strip())]
    if all(coding in DECODERS for coding in codings):
        if len(codings) > MAX_CODINGS:
            raise LoadError(f"The response has more than {MAX_CODINGS} content codings")
        for coding in reversed(codings):
            chunks = _run_decoder(coding, chunks)
    return chunks


def _run_decoder(coding: str, chunks: Chunks) -> Chunks:
    head = _read_at_least(2, b"", chunks)
    if not head:
        return
    byte_count = 0
    try:
        for chunk in DECODERS[coding](head, chunks):
            byte_count += len(chunk)
            if byte_count > limits.MAX_DOWNLOAD_BYTES:
                raise build_size_error(limits.MAX_DOWNLOAD_BYTES)
            yield chunk
    except EOFError:
        message = f"The response's {coding} body is truncated"
        raise LoadError(message, LoadErrorCode.CLOSED) from None
    except (zlib.error, brotli.error, zstd.ZstdError) as error:
        raise LoadError(f"The response's {coding} body is invalid: {error}") from None


def _read_at_least(byte_count: int, data: bytes, chunks: Chunks) -> bytes:
    """Return `data` with further chunks appended. It is shorter only at the end of `chunks`."""
    while len(data) < byte_count and (chunk := next(chunks, None)) is not None:
        data += chunk
    return data


def _decode_gzip(data: bytes, chunks: Chunks) -> Chunks:
    """Decode each member. Browsers ignore its trailer, and any other trailing bytes."""
    for _ in range(MAX_FRAMES):
        data = yield from _inflate_stream(_skip_gzip_header(data, chunks), chunks)
        data = _read_at_least(GZIP_TRAILER_BYTES + 2, data, chunks)[GZIP_TRAILER_BYTES:]
        if not data.startswith(GZIP_MAGIC):
            return
    raise zlib.error(f"it has more than {MAX_FRAMES} members")


def _skip_gzip_header(data: bytes, chunks: Chunks) -> bytes:
    """Return the bytes that have been read after the header (RFC 1952, section 2.3)."""
    if not GZIP_MAGIC.startswith(data[:2]):
        raise zlib.error("it has no gzip header")
    header, data = _split_prefix(GZIP_HEADER_BYTES, data, chunks)
    flags = GzipFlag(header[3])
    if GzipFlag.EXTRA in flags:
        length, data = _split_prefix(2, data, chunks)
        _, data = _split_prefix(int.from_bytes(length, "little"), data, chunks)
    for _ in flags & (GzipFlag.NAME | GzipFlag.COMMENT):
        while b"\0" not in data:
            if not (data := _read_at_least(1, b"", chunks)):
                raise EOFError
        data = data.partition(b"\0")[2]
    return _split_prefix(2 if GzipFlag.HEADER_CRC in flags else 0, data, chunks)[1]


def _split_prefix(byte_count: int, data: bytes, chunks: Chunks) -> tuple[bytes, bytes]:
    data = _read_at_least(byte_count, data, chunks)
    if len(data) < byte_count:
        raise EOFError
    return data[:byte_count], data[byte_count:]


def _decode_deflate(data: bytes, chunks: Chunks) -> Chunks:
    """Some servers omit the zlib header that this coding requires. The trailer is ignored."""
    has_header = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    return _inflate_stream(data[2:] if has_header else data, chunks)


def _inflate_stream(data: bytes, chunks: Chunks) -> Generator[bytes, None, bytes]:
    """Decode a raw deflate stream, and return the bytes that have been read after it."""
    decompressor, tail = zlib.decompressobj(-zlib.MAX_WBITS), b""
    for chunk in chain([data], chunks):
        pending = chunk
        while not decompressor.eof and (output := decompressor.decompress(pending, CHUNK_BYTES)):
            yield output
            pending = decompressor.unconsumed_tail
        if decompressor.eof:
            return decompressor.unused_data
        tail = (tail + chunk[-len(FLUSH_MARKER) :])[-len(FLUSH_MARKER) :]
    # Some servers flush the stream and never finish it. Only then does a final block end it.
    if tail == FLUSH_MARKER and not decompressor.decompress(EMPTY_FINAL_BLOCK) and decompressor.eof:
        return b""
    raise EOFError


def _decode_brotli(data: bytes, chunks: Chunks) -> Chunks:
    decompressor = brotli.Decompressor()
    for chunk in chain([data], chunks):
        output = decompressor.process(chunk, output_buffer_limit=CHUNK_BYTES)
        while output:
            yield output
            if decompressor.is_finished():
                break
            output = decompressor.process(b"", output_buffer_limit=CHUNK_BYTES)
        if decompressor.is_finished():
            return
    raise EOFError


def _decode_zstd(data: bytes, chunks: Chunks) -> Chunks:
    for _ in range(MAX_FRAMES):
        decompressor = zstd.ZstdDecompressor(options=ZSTD_OPTIONS)
        yield decompressor.decompress(data, CHUNK_BYTES)
        while not decompressor.eof:
            data = _read_at_least(int(decompressor.needs_input), b"", chunks)
            if decompressor.needs_input and not data:
                raise EOFError
            yield decompressor.decompress(data, CHUNK_BYTES)
        if not (data := _read_at_least(1, decompressor.unused_data, chunks)):
            return
    raise zstd.ZstdError(f"it has more than {MAX_FRAMES} frames")


DECODERS: dict[str, Callable[[bytes, Chunks], Chunks]] = {
    "gzip": _decode_gzip,
    "x-gzip": _decode_gzip,
    "deflate": _decode_deflate,
    "br": _decode_brotli,
    "zstd": _decode_zstd,
}
