"""Saved tasks through the API."""

import pytest
from apify_client.errors import ApifyApiError

from tests.unit.model.test_masking import SECRET_TASK

INPUT = {"startUrls": [{"key": "START", "value": "https://shop.test/"}], "maxCrawledPages": 5}


def create_task(client, name, **fields):
    return client.tasks().create(actor_id="any", name=name, task_input=INPUT | fields)


def test_task_is_created_read_updated_and_deleted(client):
    created = create_task(client, "lifecycle", customData="long enough to be compressed " * 500)
    task = client.task(created.id)
    assert task.get() == client.task("someone/lifecycle").get() == created

    assert task.update(name="renamed", task_input=INPUT).name == "renamed"
    assert task.update(name="renamed-again").input.model_dump() == task.get_input() == INPUT
    merged = INPUT | {"loadCss": False}
    assert task.update_input(task_input={"loadCss": False}) == task.get_input() == merged

    task.delete()
    assert task.get() is None


def test_task_list_honors_pagination(client):
    ids = [create_task(client, f"listed-{number}").id for number in range(3)]
    newest = client.tasks().list(desc=True, offset=1, limit=2)
    assert [task.id for task in newest.items] == [ids[1], ids[0]]
    all_ids = [task.id for task in client.tasks().iterate(chunk_size=2)]
    assert (all_ids[-3:], len(all_ids)) == (ids, newest.total)


def test_duplicate_or_invalid_task_name_is_rejected(server, client):
    create_task(client, "duplicate")
    with pytest.raises(ApifyApiError) as raised:
        create_task(client, "duplicate")
    assert (raised.value.status_code, raised.value.type) == (409, "actor-task-name-not-unique")
    assert server.post("/v2/actor-tasks", {"name": "a/b"}).status_and_error_type == (
        400,
        "invalid-value",
    )
    assert server.post("/v2/actor-tasks", {}).data["name"].startswith("task-")


def test_validation_errors_name_their_fields(client):
    with pytest.raises(ApifyApiError) as raised:
        create_task(client, "invalid", maxCrawledPages="many", startUrls=["shop.test"])
    assert raised.value.type == "invalid-input"
    fields = [field_error["field"] for field_error in raised.value.data["problems"]]
    assert fields == ["startUrls[0].value", "maxCrawledPages"]


@pytest.mark.parametrize("field", ["pageFunction", "startUrls", "workers"])
def test_task_with_file_reference_is_rejected(server, tmp_path, field):
    (tmp_path / "private").write_text("https://private.test/")
    fields = INPUT | {field: {"file": str(tmp_path / "private")}}
    for response in (
        server.post("/v2/actor-tasks", {"input": fields}),
        server.post("/v2/acts/any/runs", fields),
    ):
        assert response.status_and_error_type == (400, "invalid-input")
        assert "names a file" in response.json["error"]["message"]


def test_proxy_passwords_are_masked_and_preserved_on_update(server, client):
    proxies = ["http://me:first@proxy.test:80", "http://me:sec@ond@proxy.test:80", "proxy.test:81"]
    legacy_proxies = "socks5://me:third@old.test:1\nme:fourth@old.test:2 http://me@old.test:3"
    created = create_task(
        client, "proxied", proxyConfiguration={"proxyUrls": proxies}, customProxies=legacy_proxies
    )
    task = client.task(created.id)
    masked_input = task.get_input()
    assert created.input.model_dump() == masked_input
    assert masked_input["proxyConfiguration"]["proxyUrls"] == [
        *["http://me:********@proxy.test:80"] * 2,
        "proxy.test:81",
    ]
    assert masked_input["customProxies"] == (
        "socks5://me:********@old.test:1\nme:********@old.test:2 http://********@old.test:3"
    )

    task.update(task_input=masked_input | {"loadCss": False})
    with server.open_store() as store:
        saved = store.find_task(created.id).input
    assert (saved["proxyConfiguration"]["proxyUrls"], saved["customProxies"]) == (
        proxies,
        legacy_proxies,
    )

    changed_proxy = {"proxyConfiguration": {"proxyUrls": ["http://me:********@elsewhere.test:80"]}}
    with pytest.raises(ApifyApiError, match="type the real value"):
        task.update_input(task_input=changed_proxy)


def test_no_route_shows_secrets_and_an_edit_preserves_them(server, client):
    created = client.tasks().create(actor_id="any", name="secretive", task_input=SECRET_TASK)
    path = f"/v2/actor-tasks/{created.id}"
    edited = server.get(f"{path}/input").json | {"loadCss": False}
    draft = {"input": edited, "taskId": created.id}
    responses = [
        server.get(path).json,
        server.get("/v2/actor-tasks").json,
        server.post("/console/check", draft).json,
        client.task(created.id).update(task_input=edited).model_dump(),
        client.task(created.id).update_input(task_input=edited),
    ]
    assert "s3cr3t" not in repr([created, edited, responses])
    assert responses[2]["data"]["problems"] == []
    with server.open_store() as store:
        assert store.find_task(created.id).input == SECRET_TASK | {"loadCss": False}
    response = server.post("/v2/acts/any/runs", edited)
    assert response.status_and_error_type == (400, "invalid-input")
