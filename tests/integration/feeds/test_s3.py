import json

import boto3
import pytest
from moto.core import enable_iam_authentication

from legacy_crawler.model.errors import UserError
from tests.support.stored_runs import build_page_record
from tests.unit.feeds.readers import read_csv

RECORDS = [build_page_record({"n": number}) for number in range(5)]


@pytest.fixture(autouse=True)
def _isolated_aws_environment(s3, monkeypatch, tmp_path):
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    no_files = dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], tmp_path / "none")
    for name, value in (s3.env | no_files).items():
        monkeypatch.setenv(name, str(value))


def test_each_batch_is_uploaded(create_feeds, write_records, s3):
    feeds = create_feeds(
        {s3.build_url("shop/%(batch_id)d.csv"): {"batch_item_count": 2, "fields": ["n"]}}
    )
    assert write_records(feeds, RECORDS)[-1] == f"{s3.build_url('shop/3.csv')} (1 row)"
    assert s3.list_keys() == ["shop/1.csv", "shop/2.csv", "shop/3.csv"]
    assert read_csv(s3.read("shop/2.csv")) == [["n"], ["2"], ["3"]]


def test_partial_run_keeps_previous_object(create_feeds, write_records, s3):
    s3.write("a.json", "previous")
    write_records(create_feeds({s3.build_url("a.json"): {}}), RECORDS, partial=True)
    assert s3.read("a.json") == b"previous"
    assert json.loads(s3.read("a.partial.json")) == RECORDS


def test_upload_error_has_recovery_command_and_no_credentials(create_feeds, write_records, s3):
    feeds = create_feeds({f"s3://key-id:hunter2@{s3.name}/a.json": {"mode": "overwrite"}})
    s3.client.delete_bucket(Bucket=s3.name)
    with pytest.raises(UserError, match=r"(?s)NoSuchBucket.*export \w+ -O a\.json") as error_info:
        write_records(feeds, RECORDS)
    assert "hunter2" not in str(error_info.value)
    assert "key-id" not in str(error_info.value)


def test_debug_log_contains_no_secret(create_feeds, write_records, s3, caplog, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "hunter2")
    caplog.set_level("DEBUG")
    caplog.set_level("NOTSET", logger="botocore")
    write_records(create_feeds({s3.build_url("a.json"): {}}), RECORDS)
    assert "a.json" in caplog.text
    assert "hunter2" not in caplog.text
    assert s3.env["AWS_SECRET_ACCESS_KEY"] not in caplog.text


def test_invalid_bucket_mode_or_credentials_are_rejected(create_feeds, s3, monkeypatch):
    s3.write("a.jsonl", "previous")
    with pytest.raises(UserError, match="NoSuchBucket"):
        create_feeds({f"s3://{s3.name}-absent/a.csv": {}})
    with pytest.raises(UserError, match="does not support the 'append' feed mode"):
        create_feeds({s3.build_url("a.jsonl"): {"mode": "append"}})
    with pytest.raises(UserError, match="it exists"):
        create_feeds({s3.build_url("a.jsonl"): {"mode": "create"}})
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(UserError, match="no AWS credentials"):
        create_feeds({s3.build_url("a.csv"): {}})


def test_write_permission_suffices_and_invalid_key_is_rejected(create_feeds, s3):
    iam = boto3.Session().client("iam")
    iam.create_user(UserName=s3.name)
    statement = {"Effect": "Allow", "Action": "s3:PutObject", "Resource": "*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    iam.put_user_policy(UserName=s3.name, PolicyName="write", PolicyDocument=policy)
    key = iam.create_access_key(UserName=s3.name)["AccessKey"]
    credentials = {
        "AWS_ACCESS_KEY_ID": key["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"],
    }
    with enable_iam_authentication():
        assert len(create_feeds({s3.build_url("a.csv"): {}}, **credentials)) == 1
        with pytest.raises(UserError, match="InvalidAccessKeyId"):
            create_feeds({s3.build_url("a.csv"): {}})


def test_export_command_uploads_the_run(make_run, scrapy, s3):
    run = make_run(RECORDS)
    assert scrapy("export", "last", "-O", s3.build_url("%(run_id)s.json"), env=s3.env).status == 0
    assert json.loads(s3.read(f"{run.id}.json")) == RECORDS
