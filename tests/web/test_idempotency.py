"""An Idempotency-Key makes a request act once."""

import asyncio
import json
import sqlite3
from contextlib import closing, contextmanager

from bridge.store import FILE_NAME
from bridge.web import endpoints, idempotency
from tests.web.support import open_request, served, step, until

TOGGLE = step("led toggle", device="desk_lamp")


def keyed(site, key, body=TOGGLE, headers=()):
    headers = {"Idempotency-Key": key, **dict(headers)}
    return site.http.post("/v1/commands", json=body, headers=headers)


def ledger(data):
    return closing(sqlite3.connect(data / "http" / FILE_NAME, isolation_level=None))


@contextmanager
def slow_disk(data):
    with ledger(data) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def runs(site):
    seen = []
    site.bridge.engine.hub.results.connect(lambda plan, person, result: seen.append(plan))
    return seen


def arrivals(monkeypatch):
    """Grows as each keyed request takes its place in line."""
    seen, claim = [], idempotency.IdempotencyKeys._claim

    async def noted(*args, **options):
        seen.append(args)
        await claim(*args, **options)

    monkeypatch.setattr(idempotency.IdempotencyKeys, "_claim", noted)
    return seen


async def test_retries_at_once_and_later_get_the_first_answer(site):
    ran = runs(site)
    responses = await asyncio.gather(*(keyed(site, "a") for _ in range(6)))
    responses.append(await keyed(site, "a", dict(reversed(TOGGLE.items()))))
    assert len({response.text for response in responses}) == 1
    assert sum("Idempotent-Replayed" in response.headers for response in responses) == 6
    assert (len(ran), site.level("desk_lamp")) == (1, 1)


async def test_a_key_belongs_to_one_request_of_one_caller(site):
    await keyed(site, "a")
    response = await keyed(site, "a", step("motor on", device="fan"))
    assert (response.status_code, site.level("fan")) == (422, 0)
    await keyed(site, "a", headers=site.page)
    assert site.level("desk_lamp") == 0


async def test_an_empty_key_is_no_key(site):
    await keyed(site, "")
    await keyed(site, "")
    assert site.level("desk_lamp") == 0


async def test_a_client_that_hung_up_gets_the_answer_on_its_retry(site, tmp_path, monkeypatch):
    ran, arrived, body = runs(site), arrivals(monkeypatch), json.dumps(TOGGLE).encode()
    with slow_disk(tmp_path / "data"):
        head = f"POST /v1/commands HTTP/1.1\r\nIdempotency-Key: a\r\nContent-Length: {len(body)}"
        _, writer = await open_request(site.port, head, body)
        await until(lambda: arrived)
        writer.transport.abort()
        await site.http.get("/health")
        assert site.level("desk_lamp") == 0  # not before the key is on the disk
    assert (await keyed(site, "a")).json()["steps"][0]["status"] == "done"
    assert (len(ran), site.level("desk_lamp")) == (1, 1)


async def test_a_stop_waits_for_no_disk_and_no_queue_and_voids_what_does(
    site, tmp_path, monkeypatch
):
    arrived = arrivals(monkeypatch)
    monkeypatch.setattr(endpoints, "MAX_WAITING", 1)
    await site.say("motor on fan")
    with slow_disk(tmp_path / "data"):
        held = asyncio.create_task(keyed(site, "a"))
        await until(lambda: arrived)
        assert (await keyed(site, "b")).status_code == 429
        assert (await keyed(site, "c", step("STOP"))).json()["outcome"] == "run"
        assert site.level("fan") == 0
    assert ((await held).json()["outcome"], site.level("desk_lamp")) == ("refused", 0)


async def test_keys_outlast_a_restart_and_a_lost_answer_is_not_run_again(example, tmp_path):
    async with served(example, tmp_path) as site:
        first = await keyed(site, "answered")
        await keyed(site, "crashed")
    with ledger(tmp_path) as db:  # as a crash between the act and its answer leaves it
        db.execute("UPDATE requests SET answer = NULL WHERE id = 2")
    async with served(example, tmp_path) as site:
        ran = runs(site)
        assert (await keyed(site, "answered")).text == first.text
        lost = await keyed(site, "crashed")
        assert (lost.status_code, "may have acted" in lost.text, ran) == (409, True, [])


async def test_a_key_that_cannot_be_stored_moves_nothing_but_still_stops(site, tmp_path):
    await site.say("motor on fan")
    with ledger(tmp_path / "data") as db:
        db.execute(
            "CREATE TRIGGER t BEFORE INSERT ON requests BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
        assert ((await keyed(site, "a")).status_code, site.level("desk_lamp")) == (503, 0)
        await keyed(site, "b", step("stop"))
        assert site.level("fan") == 0
        db.execute("DROP TRIGGER t")
    await keyed(site, "a")
    assert site.level("desk_lamp") == 1


async def test_only_the_newest_keys_are_kept(site, tmp_path, monkeypatch):
    monkeypatch.setattr(idempotency, "KEPT", 3)
    for key in "abcd":
        await keyed(site, key)
    replayed = ["Idempotent-Replayed" in (await keyed(site, key)).headers for key in "dcba"]
    assert replayed == [True, True, True, False]
    with ledger(tmp_path / "data") as db:
        assert db.execute("SELECT count(*) FROM requests").fetchone() == (3,)


async def test_a_late_retry_is_not_told_that_nothing_was_done(site):
    first = await keyed(site, "a")
    headers = {"Idempotency-Key": "a"}
    assert await site.post("commands?sent=0", TOGGLE, headers=headers) == first.json()
