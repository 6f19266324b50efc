"""Content codings, header bytes and media types."""

import gzip
import random
import zlib
from compression import zstd
from functools import partial
from itertools import batched

import brotli
import orjson
import pytest

from legacy_crawler.model import limits
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.net.content_coding import CHUNK_BYTES, MAX_FRAMES, decode_body
from legacy_crawler.net.header_encoding import decode_header, encode_header_value
from legacy_crawler.net.messages import HttpResponse

for_each_coding = pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", partial(zlib.compress, wbits=-15)),
        ("br", partial(brotli.compress, quality=1)),
        ("zstd", zstd.compress),
        ("gzip, ZSTD", lambda body: zstd.compress(gzip.compress(body))),
    ],
    ids=["gzip", "zlib", "raw deflate", "br", "zstd", "stacked"],
)


def decode_in_chunks(encoded, coding, chunk_bytes=CHUNK_BYTES):
    chunks = map(bytes, batched(encoded, chunk_bytes, strict=False))
    return b"".join(decode_body(chunks, coding))


@for_each_coding
def test_body_is_restored_for_any_chunk_size(coding, compress):
    rng = random.Random(1)
    for _ in range(30):
        body = rng.randbytes(rng.randrange(300)) * rng.choice([0, 1, 3000])
        assert decode_in_chunks(compress(body), coding, rng.choice([1, 7, 100_000])) == body


@for_each_coding
def test_body_truncated_at_any_offset_raises_load_error(coding, compress):
    encoded = compress(b"<p>A paragraph of the page.</p>" * 20)
    trailer_bytes = {gzip.compress: 8, zlib.compress: 4}.get(compress, 0)
    for offset in range(1, len(encoded) - trailer_bytes):
        with pytest.raises(LoadError, match="truncated"):
            decode_in_chunks(encoded[:offset], coding)


@pytest.mark.parametrize("chunk_bytes", [1, 100])
@pytest.mark.parametrize(
    ("coding", "window_bits", "trailer_bytes"), [("gzip", 31, 8), ("deflate", 15, 4)]
)
def test_complete_data_without_a_valid_trailer_is_accepted(
    coding, window_bits, trailer_bytes, chunk_bytes
):
    stream = zlib.compress(b"page", wbits=window_bits)[:-trailer_bytes]
    compressor = zlib.compressobj(wbits=window_bits)
    flushed = compressor.compress(b"page") + compressor.flush(zlib.Z_SYNC_FLUSH)
    for encoded in [flushed, *(stream + bytes(count) for count in range(trailer_bytes + 1))]:
        assert decode_in_chunks(encoded, coding, chunk_bytes) == b"page"


def test_truncation_at_a_flush_marker_inside_a_stored_block_raises_load_error():
    encoded = gzip.compress(b"page\0\0\xff\xffend", compresslevel=0)
    with pytest.raises(LoadError, match="truncated"):
        decode_in_chunks(encoded[: encoded.index(b"end")], "gzip")


@pytest.mark.parametrize("chunk_bytes", [1, 100])
def test_optional_gzip_header_fields_are_skipped(chunk_bytes):
    fields = {4: b"\3\0a\0b", 8: b"name\0", 16: b"comment\0", 2: b"\0\0"}
    member = gzip.compress(b"page")
    for flags in range(32):
        optional = b"".join(field for flag, field in fields.items() if flags & flag)
        encoded = member[:3] + bytes([flags]) + member[4:10] + optional + member[10:]
        assert decode_in_chunks(encoded * 2, "gzip", chunk_bytes) == b"pagepage"


@for_each_coding
def test_corrupt_body_raises_no_other_error_than_load_error(coding, compress):
    rng, error_count = random.Random(2), 0
    for _ in range(100):
        encoded = bytearray(compress(b"page " * 100))
        encoded[rng.randrange(len(encoded))] ^= rng.randrange(1, 256)
        try:
            decode_in_chunks(encoded, coding, 5)
        except LoadError:
            error_count += 1
    assert error_count > 0


@for_each_coding
def test_decompression_stops_at_the_size_limit_in_bounded_chunks(monkeypatch, coding, compress):
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_BYTES", 2**20)
    chunks = decode_body(iter([compress(bytes(2**23))]), coding)

    assert len(next(chunks)) <= 2 * CHUNK_BYTES
    with pytest.raises(LoadError, match="over the limit of 1 MB"):
        list(chunks)


@pytest.mark.parametrize(("coding", "compress"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_frames_are_concatenated_up_to_their_maximum_count(coding, compress):
    assert decode_in_chunks(compress(b"a") + compress(b"b"), coding, 1) == b"ab"
    with pytest.raises(LoadError, match=f"more than {MAX_FRAMES}"):
        decode_in_chunks(compress(b"") * (MAX_FRAMES + 1), coding, 1000)


def test_bytes_after_a_gzip_body_are_ignored():
    assert decode_in_chunks(gzip.compress(b"page") + b"\n<!-- 3 ms -->", "gzip") == b"page"


def test_cookie_bytes_survive_decoding_json_and_encoding():
    rng = random.Random(3)
    parts = [b"a", "é".encode(), "\uf780".encode(), *(bytes([byte]) for byte in range(128, 256, 9))]
    for _ in range(500):
        raw_value = b"".join(rng.choices(parts, k=6))
        _, value = orjson.loads(orjson.dumps(decode_header(b"set-cookie", raw_value)))
        assert encode_header_value(value) == raw_value


@pytest.mark.parametrize(
    ("content_types", "body", "expected"),
    [
        ([], b"\n<!DOCTYPE html><p>", "text/html"),
        (["*/*"], b'<html lang="en">', "text/html"),
        (["charset=utf-8"], b"<title>A</title>", "text/html"),
        (["application/unknown"], b"<?xml version='1.0'?><a/>", "text/xml"),
        ([""], b'{"a": "<b>"}', "text/plain"),
        ([], b"%PDF-1.7\n", "application/pdf"),
        ([], b"\x00\x01\x02\x03\x04", "application/octet-stream"),
        ([], b"", ""),
        (["text/plain"], b"<html>", "text/plain"),
        (["text/plain, text/html", "*/*"], b"text", "text/html"),
        (["text/html charset=utf-8"], b"text", "text/html"),
    ],
)
def test_media_type_is_sniffed_only_without_a_usable_content_type(content_types, body, expected):
    headers = [("Content-Type", value) for value in content_types]

    assert HttpResponse("http://site.test/", 200, headers, body).media_type == expected
