"""Requests that are turned away, and move nothing."""

import gzip
import json
import random
import socket

import httpx
import pytest
from aiohttp.test_utils import make_mocked_request

from bridge.commands import MAX_BODY
from bridge.web import bodies
from bridge.web.access import Access
from bridge.web.problem import Problem
from tests.web.support import TOKEN, bearer, open_request, step

LAMP = step("led on", device="desk_lamp")
ON = b'"command": "led on", "args": {"device": "desk_lamp"'
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
async def still(site):
    before = site.bridge.simulator.pins()
    yield site
    assert site.bridge.simulator.pins() == before


async def test_everything_under_v1_needs_the_token(still):
    del still.http.headers["Authorization"]
    wrong = [TOKEN[:-1], TOKEN + "x", TOKEN.upper()]
    headers = [{}, *map(bearer, wrong), {"Authorization": "Bearer"}, {"Cookie": f"key={TOKEN}"}]
    headers += [{"Authorization": f"Basic {TOKEN}"}, {"Authorization": b"Bearer \xff\xfe"}]
    for header in headers:
        response = await still.http.post("/v1/commands", json=LAMP, headers=header)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    for path in ("devices", "jobs", "events", "openapi.json", f"devices?token={TOKEN}", "nothing"):
        assert (await still.http.get(f"/v1/{path}")).status_code == 401
    for path in ("messages", "commands/stop", "answers", "sim/cut"):
        assert (await still.http.post(f"/v1/{path}", json={})).status_code == 401
    assert (await still.http.get("/health")).json().keys() == {"status", "instance"}
    assert "desk" not in (await still.http.get("/")).text


async def test_another_website_gets_nowhere_even_with_the_token(still):
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "localhost.rebound.example"},
    ):
        for method, path in (("POST", "/v1/commands"), ("OPTIONS", "/v1/commands"), ("GET", "/")):
            response = await still.http.request(method, path, json=LAMP, headers=headers)
            assert response.status_code == 403
            assert not [name for name in response.headers if name.startswith("access-control")]
    page = await still.http.get("/", headers={"Origin": still.url})
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert "set-cookie" not in page.headers


async def test_this_machine_has_several_names(still):
    for host in ("localhost:80", "LOCALHOST", "[::1]:80", "host.docker.internal:8080"):
        assert (await still.http.get("/v1/devices", headers={"Host": host})).status_code == 200


def test_with_http_host_any_name_will_do_but_no_other_origin():
    def check(**headers):
        Access({}, exposed=True).check_source(make_mocked_request("GET", "/", headers))

    check(Host="pi.example:8080")
    check(Host="pi.example", Origin="https://pi.example")
    with pytest.raises(Problem, match="other websites"):
        check(Host="pi.example", Origin="https://other.example")


async def test_a_malformed_body_is_a_400_that_says_why(still):
    cases = {
        b"": 'one of "command"',
        b"{" + ON: "not valid JSON",
        b"[]": "must be a JSON object",
        b"[" * 30_000 + b"]" * 30_000: "nested too deeply",
        b"{" + ON + b', "for": NaN}}': "not valid JSON",
        b"{" + ON + b', "for": 1e999}}': "not valid JSON",
        b"{" + ON + b', "for": ' + b"9" * 9000 + b"}}": "not valid JSON",
        b"{" + ON + b', "device": "fan"}}': "'device' is given twice",
        b"{" + ON + b'}, "for": 5}': "for: Extra inputs",
        b"{" + ON + b', "for": {"s": 5}}}': "for must be text",
        b"{" + ON + b', "at": "\\ud800"}}': "UTF-8",
        b"{" + ON + b', "at": "\xff"}}': "UTF-8",
        b"{" + ON + b'}, "steps": []}': "Extra inputs",
        b'{"command": 5}': "command: Input should be a valid string",
        b'{"command": "stop", "args": []}': "args",
        b'{"steps": []}': "is empty",
        b'{"steps": [{' + ON + b"}}, 5]}": "steps.1: Input should be an object",
        b'{"answer": "{}"}': 'needs the "text"',
    }
    for body, why in cases.items():
        response = await still.http.post("/v1/commands", content=body)
        assert (response.status_code, why in response.json()["error"]) == (400, True), response.text
    for path, body in (
        ("messages", {"text": " "}),
        ("messages", {"text": ["led on desk_lamp"]}),
        ("messages", {"text": "led on desk_lamp", "user": "a\nb"}),
        ("answers", {"question": "q", "answer": 1}),
        ("sim/set", {"device": "soil", "value": 101}),
        ("sim/set", {"device": "pump", "value": 1}),
        ("sim/cut", {"board": "attic"}),
    ):
        assert (await still.http.post(f"/v1/{path}", json=body)).status_code == 400, body
    for form in (b"text=%ff&answer=", b"text=a&text=b&answer=", b"led on desk_lamp"):
        response = await still.http.post("/v1/commands", content=form, headers=FORM)
        assert response.status_code == 400


async def test_no_body_makes_the_bridge_fail(site):
    chance = random.Random(7)
    keys = ["command", "args", "steps", "text", "answer", "user", "device", "for", "pin", "except"]
    leaves = [None, True, -1, 0.5, 10**30, "", "\x00", "status", "led on", "fan", "温室", [], {}]

    def anything(depth):
        if depth == 0 or chance.random() < 0.5:
            return chance.choice(leaves)
        return [thing(depth - 1)] if chance.random() < 0.3 else thing(depth - 1)

    def thing(depth):
        return {key: anything(depth) for key in chance.sample(keys, chance.randint(0, 2))}

    commands = [command.name for command in site.bridge.conversation.catalog]
    for _ in range(150):
        command = site.bridge.conversation.catalog[chance.choice(commands)]
        names = chance.sample(list(command.params), min(2, len(command.params)))
        args = {name: chance.choice(leaves) for name in names}
        for path, body in (
            (chance.choice(["messages", "commands", "answers"]), thing(3)),
            ("commands", {"command": command.name, "args": args}),
        ):
            response = await site.http.post(f"/v1/{path}", json=body)
            assert response.status_code in (200, 400), body


async def test_json_as_people_send_it_is_read(site):
    body = json.dumps(step("led toggle", device="デスクライト"), ensure_ascii=False).encode()
    await site.http.post("/v1/commands", content=body, headers=FORM)  # as curl -d does
    assert site.level("desk_lamp") == 1
    await site.http.post("/v1/commands", content=(b"\xef\xbb\xbf" + body).ljust(MAX_BODY))
    assert site.level("desk_lamp") == 0


async def test_an_oversized_body_is_a_413(still):
    body = json.dumps(LAMP).encode().ljust(MAX_BODY + 1)

    async def chunks():
        yield body[:100]
        yield body[100:]

    for content in (body, chunks(), body * 50):
        response = await still.http.post("/v1/commands", content=content)
        assert (response.status_code, "64 KB" in response.text) == (413, True)
    zipped = {"content": gzip.compress(body), "headers": {"Content-Encoding": "gzip"}}
    assert (await still.http.post("/v1/commands", **zipped)).status_code == 415


async def test_a_body_that_never_arrives_whole_is_not_run(still, monkeypatch):
    monkeypatch.setattr(bodies, "PATIENCE", 0.05)
    for length, status in ((1000, b"408"), (10**9, b"413")):
        head = f"POST /v1/commands HTTP/1.1\r\nContent-Length: {length}"
        reader, writer = await open_request(still.port, head, json.dumps(LAMP).encode())
        assert status in await reader.readline()
        writer.close()


async def test_a_garbled_request_does_not_put_the_token_in_the_log(still, caplog):
    head = f"GET / HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\x01"
    reader, writer = await open_request(still.port, head)
    assert b"400" in await reader.readline()
    writer.close()
    assert TOKEN not in caplog.text


async def test_a_client_that_resets_during_accept_does_not_end_the_listener(still, monkeypatch):
    """As on Windows, where asyncio's own server would then close for good."""
    accept = socket.socket.accept

    def reset_once(listener):
        accept(listener)[0].close()
        monkeypatch.setattr(socket.socket, "accept", accept)
        raise OSError(22, "The specified network name is no longer available")

    monkeypatch.setattr(socket.socket, "accept", reset_once)
    with pytest.raises(httpx.TransportError):
        await still.http.get("/health")
    assert (await still.http.get("/health")).status_code == 200


async def test_wrong_paths_and_methods_are_named(still):
    assert (await still.http.get("/v1/commands")).headers["Allow"] == "POST"
    assert (await still.http.get("/static/..%2fserver.py")).status_code == 404
    response = await still.http.post("/v1/commands/led_onn", json={})
    assert (response.status_code, "led on" in response.json()["error"]) == (404, True)
