"""A mock S3 server on loopback."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

lazy import boto3
lazy from moto.server import ThreadedMotoServer

REGION = "us-east-1"
KEY_ID = "test-key-id"
SECRET = "test-secret-key"


@contextmanager
def run_s3() -> Iterator[str]:
    """Yield the server's URL."""
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    try:
        yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    finally:
        server.stop()


class Bucket:
    """A new, empty bucket. `env` points a command at its server."""

    def __init__(self, endpoint: str) -> None:
        self.name = f"test-{uuid.uuid4().hex}"
        self.env = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        session = boto3.Session(KEY_ID, SECRET, region_name=REGION)
        self.client = session.client("s3", endpoint_url=endpoint)
        self.client.create_bucket(Bucket=self.name)

    def build_url(self, key: str) -> str:
        return f"s3://{self.name}/{key}"

    def list_keys(self) -> list[str]:
        listing = self.client.list_objects_v2(Bucket=self.name)
        return [entry["Key"] for entry in listing.get("Contents", [])]

    def read(self, key: str) -> bytes:
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def write(self, key: str, body: str | bytes) -> None:
        self.client.put_object(Bucket=self.name, Key=key, Body=body)
