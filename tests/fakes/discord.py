"""Discord on loopback, for an unmodified discord.py: one server, its people, REST and a gateway.

    async with FakeDiscord() as fake:       # this process's discord.py now talks to it
        ...                                 # start the bot with TOKEN
        asked = await fake.say(OWNER, "led on desk_lamp")
        reply = await fake.answer(asked)

`fake.pintalk("run")` is the command for a process of its own. Whatever breaks one of Discord's
documented limits gets a 400 and is kept in `fake.complaints`.
"""

import asyncio
import itertools
import json
import re
import sys
import time
from dataclasses import dataclass, field
from email.utils import formatdate

import discord
import yarl
from aiohttp import WSMsgType, web

from tests.fakes.discord_limits import command_faults, message_faults

TOKEN = "MTAwfake.Gfake0.fakeSECRETtoken_0123456789-abc"
BOT, OWNER, MEMBER, KEYHOLDER, STRANGER, OTHER_BOT = range(100, 106)
GUILD, BOT_ROLE, MEMBERS, KEYHOLDERS = range(200, 204)
CHANNEL, LOUNGE, THREAD, LOUNGE_THREAD = range(300, 304)
PARENTS = {THREAD: CHANNEL, LOUNGE_THREAD: LOUNGE}
VIEW, SEND, ATTACH, HISTORY, SEND_IN_THREADS = 1 << 10, 1 << 11, 1 << 15, 1 << 16, 1 << 38
CONTENT_INTENT, EPHEMERAL, VOICE = 1 << 15, 1 << 6, 1 << 13


def dm(user):
    """The id of someone's direct message channel."""
    return user + 1000


def aim_at(url):
    """Point discord.py at `url`. Returns the function that points it back."""
    route, gateway = discord.http.Route, discord.gateway.DiscordWebSocket
    before = route.BASE, gateway.DEFAULT_GATEWAY
    route.BASE, gateway.DEFAULT_GATEWAY = f"{url}/api", yarl.URL(f"{url}/gateway")

    def restore():
        route.BASE, gateway.DEFAULT_GATEWAY = before

    return restore


async def until(condition, timeout=30):
    async with asyncio.timeout(timeout):
        while not (value := condition()):
            await asyncio.sleep(0.003)
    return value


@dataclass
class Posted:
    """A message of the bot's, as it stands now."""

    id: int
    channel: int
    answers: int | None = None
    """The message or interaction that it answers."""
    private: bool = False
    content: str = ""
    """Empty while the bot is "thinking"."""
    components: list = field(default_factory=list)
    files: list = field(default_factory=list)
    nonce: str | None = None
    edits: int = 0
    allowed_mentions: dict = field(default_factory=dict)

    @property
    def pinged(self):
        """Those who are both mentioned in it and listed as allowed."""
        listed = [*self.allowed_mentions.get("roles", []), *self.allowed_mentions.get("users", [])]
        return {int(id) for id in re.findall(r"<@&?(\d+)>", self.content)} & set(map(int, listed))

    @property
    def text(self):
        """As a reader sees it."""
        return re.sub(r"\\([^\w\s]|_)", r"\1", self.content)

    @property
    def controls(self):
        parts = [part for row in self.components for part in row["components"]]
        return {part.get("label", "menu"): part for part in parts}


@dataclass
class Interaction:
    id: int
    channel: int
    event: dict
    original: Posted | None = None
    acknowledged: bool = False
    dead: bool = False
    choices: list | None = None
    let_through: asyncio.Event | None = None
    """If set, the first response hangs until this is."""


class Rejected(Exception):
    def __init__(self, status, code, message):
        self.status, self.body = status, {"code": code, "message": message}


def _json(body, status=200, **headers):
    # discord.py parses a body only if its type has no charset.
    headers["Content-Type"] = "application/json"
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def _moment(snowflake):
    return discord.utils.snowflake_time(snowflake).timestamp()


def _user(id):
    bot = id in (BOT, OTHER_BOT)
    return {"id": str(id), "username": f"u{id}", "discriminator": "0", "avatar": None, "bot": bot}


class FakeDiscord:
    def __init__(self):
        self.token = TOKEN
        self.application = {}
        """Fields to add to the application, such as `team`."""
        self.content_allowed = True
        """The portal's Message Content switch."""
        self.invited = True
        self.members = {
            BOT: [BOT_ROLE],
            OWNER: [],
            MEMBER: [MEMBERS],
            KEYHOLDER: [MEMBERS, KEYHOLDERS],
            STRANGER: [],
            OTHER_BOT: [MEMBERS],
        }
        self.denied = {}
        """Permission bits that the bot lacks, by channel."""
        self.closed_dms = set()
        self.clock_ahead = 0
        self.rest_down = self.gateway_down = False
        self.rate_limited = 0
        """How many of the next messages get a 429."""
        self.answers_lost = 0
        """How many of the next messages are posted, but answered with a 503."""
        self.posts, self.typing, self.commands, self.complaints = [], [], [], []
        self.requests, self.identified, self.resumed = [], [], 0
        self._written, self._interactions, self._files = [], {}, {}
        self._socket, self._session, self._events = None, None, []
        self._serial, self._clicked = itertools.count(), {}

    async def __aenter__(self):
        app = web.Application(middlewares=[self._front], client_max_size=10 << 20)
        message, hook = "/channels/{channel}/messages", "/webhooks/{app}/{token}"
        for method, path, handler in [
            ("GET", "/users/@me", self._me),
            ("POST", "/users/@me/channels", self._open_dm),
            ("GET", "/oauth2/applications/@me", self._application),
            ("PUT", "/applications/{app}/commands", self._put_commands),
            ("GET", "/guilds/{guild}/members/{user}", self._get_member),
            ("POST", "/channels/{channel}/typing", self._type),
            ("GET", message, self._history),
            ("POST", message, self._create),
            ("PATCH", message + "/{id}", self._edit),
            ("POST", "/interactions/{id}/{token}/callback", self._callback),
            ("POST", hook, self._follow_up),
            ("PATCH", hook + "/messages/{id}", self._edit),
        ]:
            app.router.add_route(method, f"/api{path}", handler)
        app.router.add_get("/gateway", self._gateway)
        app.router.add_get("/attachments/{id}", self._download)
        app.on_response_prepare.append(self._stamp)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._restore = aim_at(self.url)
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        self._restore()

    def pintalk(self, *args):
        """The command that runs the CLI against this fake, from the project's root."""
        aim = f"from tests.fakes.discord import aim_at; aim_at({self.url!r})"
        return [sys.executable, "-c", f"{aim}; from bridge.cli import main; main()", *args]

    # What people do

    async def say(self, user, text, channel=CHANNEL, *, age=0, reply_to=None, ping=True, **fields):
        """Returns the event. `reply_to` is an earlier event, or one of `posts`."""
        mentions = {int(id) for id in re.findall(r"<@!?(\d+)>", text)}
        event = self._message(self._snowflake(age), channel, user, text)
        if reply_to:
            earlier = self._as_message(reply_to) if isinstance(reply_to, Posted) else reply_to
            reference = {"message_id": earlier["id"], "channel_id": str(channel)}
            event |= {"type": 19, "message_reference": reference, "referenced_message": earlier}
            mentions |= {int(earlier["author"]["id"])} if ping else set()
        event["mentions"] = [_user(id) for id in mentions]
        event["mention_roles"] = re.findall(r"<@&(\d+)>", text)
        event |= fields
        self._written.append(dict(event))
        if channel != dm(user):
            event |= {"guild_id": str(GUILD), "member": self._member(user)}
            if self.identified and not self.identified[-1] & CONTENT_INTENT and BOT not in mentions:
                event |= {"content": "", "attachments": []}
        await self.dispatch("MESSAGE_CREATE", event)
        return event

    async def speak(self, user, audio, channel=CHANNEL, *, seconds=2.0, **fields):
        """A voice message. With `audio` None, its link has expired."""
        id = self._snowflake()
        self._files[id] = audio
        url = f"{self.url}/attachments/{id}"
        file = {"id": str(id), "filename": "voice-message.ogg", "url": url, "proxy_url": url}
        file |= {"size": len(audio or b""), "duration_secs": seconds, "waveform": "AAAA"}
        return await self.say(user, "", channel, flags=VOICE, attachments=[file], **fields)

    async def slash(self, user, name, args=None, *, focused=None, stale=False, **how):
        """Use a registered command, or with `focused`, ask for that option's completions."""
        head, *rest = name.split()
        options = []
        if not stale:
            found = next(c for c in await until(lambda: self.commands) if c["name"] == head)
            found = next(o for o in found["options"] if o["name"] == rest[0]) if rest else found
            declared = {option["name"]: option for option in found["options"]}
            for key, value in (args or {}).items():
                kind = declared[key]["type"]
                assert isinstance(value, {3: str, 4: int, 5: bool, 10: int | float}[kind]), key
                options.append({"name": key, "type": kind, "value": value})
                options[-1] |= {"focused": True} if key == focused else {}
            required = {key for key, option in declared.items() if option.get("required")}
            assert declared[focused]["autocomplete"] if focused else required <= set(args or ())
        if rest:
            options = [{"name": rest[0], "type": 1, "options": options}]
        data = {"id": "1", "type": 1, "name": head, "options": options}
        return await self._interact(4 if focused else 2, user, data, **how)

    async def complete(self, user, name, args, focused, **how):
        asked = await self.slash(user, name, args, focused=focused, **how)
        await until(lambda: asked.acknowledged)
        return {choice["name"]: choice["value"] for choice in asked.choices}

    async def click(self, user, post, label, *, value=None, after=2, **how):
        """Press a button by its label (or as it once was, by its dict), or pick from the "menu".

        Nobody waits for it, but the click is stamped `after` seconds later than both its message
        and that person's last click, as by someone who reads first.
        """
        part = post.controls[label] if isinstance(label, str) else label
        assert not part.get("disabled")
        data = {"custom_id": part["custom_id"], "component_type": part["type"]}
        if part["type"] == 3:
            assert value in [option["value"] for option in part["options"]]
            data["values"] = [value]
        if "age" not in how:
            moment = max(self._clicked.get(user, 0), _moment(post.id)) + after
            self._clicked[user], how["age"] = moment, time.time() + self.clock_ahead - moment
        return await self._interact(3, user, data, channel=post.channel, post=post, **how)

    def answers(self, asked):
        id = asked.id if isinstance(asked, Interaction) else int(asked["id"])
        return [post for post in self.posts if post.answers == id and post.content]

    async def answer(self, asked):
        return (await until(lambda: self.answers(asked)))[0]

    async def post_with(self, text):
        return (await until(lambda: [post for post in self.posts if text in post.text]))[0]

    # The gateway

    @property
    def connected(self):
        return self._socket is not None

    async def dispatch(self, name, data):
        """An event, which is kept for a RESUME. Pass an earlier one to repeat it."""
        self._events.append({"op": 0, "t": name, "s": len(self._events) + 1, "d": data})
        if self._socket is not None:
            await self._socket.send_json(self._events[-1])

    async def drop(self, code=4000, *, resumable=True):
        socket, self._socket = self._socket, None
        self._session = self._session if resumable else None
        await socket.close(code=code)

    def freeze(self):
        """As when a cable is pulled: the connection stays open, and nothing is answered."""
        self._socket = None
        self._transport.pause_reading()

    async def _gateway(self, request):
        if self.gateway_down:
            return web.Response(status=503)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._transport = request.transport
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            if frame.type is not WSMsgType.TEXT:
                break
            sent = frame.json()
            if sent["op"] == 1:
                await socket.send_json({"op": 11})
            elif sent["d"]["token"] != self.token:
                await socket.close(code=4004)
            else:
                await (self._identify if sent["op"] == 2 else self._resume)(socket, sent["d"])
        if self._socket is socket:
            self._socket = None
        return socket

    async def _identify(self, socket, data):
        self.identified.append(data["intents"])
        if data["intents"] & CONTENT_INTENT and not self.content_allowed:
            await socket.close(code=4014)
            return
        self._socket, self._session, self._events = socket, f"s{len(self.identified)}", []
        ready = {"user": _user(BOT), "session_id": self._session}
        ready["resume_gateway_url"] = f"{self.url}/gateway"
        ready["guilds"] = [{"id": str(GUILD), "unavailable": True}] if self.invited else []
        await self.dispatch("READY", ready)
        if self.invited:
            await self.dispatch("GUILD_CREATE", self._guild())

    async def _resume(self, socket, data):
        if self._session is None or data["session_id"] != self._session:
            await socket.send_json({"op": 9, "d": False})
            return
        for event in self._events[data["seq"] :]:
            await socket.send_json(event)
        self._socket, self.resumed = socket, self.resumed + 1
        await self.dispatch("RESUMED", {})

    async def _interact(
        self, type, user, data, *, channel=CHANNEL, post=None, locale="en-US", **how
    ):
        id = self._snowflake(how.pop("age", 0))
        event = {"id": str(id), "application_id": str(BOT), "type": type, "token": f"t{id}"}
        event |= {"version": 1, "attachment_size_limit": 10 << 20, "data": data, "locale": locale}
        if channel == dm(user):
            event |= {"user": _user(user), "channel": {"id": str(channel), "type": 1}}
        else:
            event |= {"guild_id": str(GUILD), "member": self._member(user)}
            event["channel"] = self._channel(channel)
        event |= {"message": self._as_message(post)} if post else {}
        asked = self._interactions[event["token"]] = Interaction(id, channel, event, post, **how)
        await self.dispatch("INTERACTION_CREATE", event)
        return asked

    # Shapes

    def _snowflake(self, age=0):
        ms = int((time.time() + self.clock_ahead - age) * 1000) - 1420070400000
        return ms << 22 | next(self._serial)

    def _member(self, user):
        return {
            "user": _user(user),
            "roles": list(map(str, self.members.get(user, []))),
            "flags": 0,
        }

    def _channel(self, id):
        channel = {"id": str(id), "type": 0, "name": f"c{id}", "position": 0}
        written = [int(each["id"]) for each in self._written if each["channel_id"] == str(id)]
        channel["last_message_id"] = str(max(written)) if written else None
        if id in PARENTS:
            archive = {"archived": False, "auto_archive_duration": 60}
            archive["archive_timestamp"] = "2026-01-01T00:00:00+00:00"
            channel |= {"type": 11, "parent_id": str(PARENTS[id]), "owner_id": str(OWNER)}
            return channel | {"message_count": 0, "member_count": 1, "thread_metadata": archive}
        denied = {"id": str(BOT), "type": 1, "allow": "0", "deny": str(self.denied.get(id, 0))}
        return channel | {"permission_overwrites": [denied]}

    def _guild(self):
        roles = [{"id": str(id), "name": f"r{id}"} for id in (GUILD, MEMBERS, KEYHOLDERS, BOT_ROLE)]
        granted = VIEW | SEND | ATTACH | HISTORY | SEND_IN_THREADS
        roles[-1] |= {"managed": True, "tags": {"bot_id": str(BOT)}, "permissions": str(granted)}
        return {
            "id": str(GUILD),
            "name": "club",
            "unavailable": False,
            "roles": roles,
            "members": [self._member(BOT)],
            "channels": [self._channel(CHANNEL), self._channel(LOUNGE)],
            "threads": [self._channel(thread) for thread in PARENTS],
        }

    def _message(self, id, channel, user, content):
        message = {"id": str(id), "channel_id": str(channel), "author": _user(user)}
        return message | {"content": content, "type": 0, "attachments": []}

    def _as_message(self, post):
        message = self._message(post.id, post.channel, BOT, post.content)
        return message | {"flags": EPHEMERAL * post.private, "components": post.components}

    # REST

    async def _stamp(self, request, response):
        response.headers["Date"] = formatdate(time.time() + self.clock_ahead, usegmt=True)
        for name, value in {"Limit": "50", "Remaining": "49", "Reset-After": "1"}.items():
            response.headers[f"X-RateLimit-{name}"] = value

    @web.middleware
    async def _front(self, request, handler):
        self.requests.append((request.method, request.path))
        try:
            if request.path.startswith("/api"):
                if self.rest_down:
                    raise Rejected(503, 0, "Service Unavailable")
                signed = request.headers.get("Authorization") == f"Bot {self.token}"
                if not signed and "token" not in request.match_info:
                    raise Rejected(401, 0, "401: Unauthorized")
            return await handler(request)
        except Rejected as rejected:
            return _json(rejected.body, rejected.status)
        except web.HTTPNotFound:
            self.complaints.append(f"no such endpoint: {request.method} {request.path}")
            raise

    def _insist(self, faults):
        if faults := list(faults):
            self.complaints += faults
            raise Rejected(400, 50035, f"Invalid Form Body: {faults}")

    async def _me(self, request):
        return _json(_user(BOT))

    async def _application(self, request):
        application = {"id": str(BOT), "name": "pintalk", "description": "", "icon": None}
        application |= {"bot_public": True, "bot_require_code_grant": False, "verify_key": "0"}
        application |= {"owner": _user(OWNER), "flags": self.content_allowed << 19}
        return _json(application | self.application)

    async def _put_commands(self, request):
        commands = await request.json()
        self._insist(command_faults(commands))
        self.commands = commands
        return _json([{"id": "1", "application_id": str(BOT), **each} for each in commands])

    async def _get_member(self, request):
        user = int(request.match_info["user"])
        if user not in self.members:
            raise Rejected(404, 10007, "Unknown Member")
        return _json(self._member(user))

    async def _open_dm(self, request):
        user = int((await request.json())["recipient_id"])
        return _json({"id": str(dm(user)), "type": 1, "recipients": [_user(user)]})

    async def _download(self, request):
        audio = self._files[int(request.match_info["id"])]
        return web.Response(body=audio, status=404 if audio is None else 200)

    async def _type(self, request):
        self.typing.append(int(request.match_info["channel"]))
        return web.Response(status=204)

    async def _body(self, request):
        if request.content_type != "multipart/form-data":
            return await request.json()
        form = await request.post()
        files = [part.file.read() for name, part in form.items() if name.startswith("files")]
        return json.loads(form["payload_json"]) | {"files": files}

    def _fill(self, post, body):
        self._insist(message_faults(body, new=not post.content))
        for key in body.keys() & {"content", "components", "files", "nonce", "allowed_mentions"}:
            setattr(post, key, body[key])
        return post

    async def _history(self, request):
        """Newest first. Unlike an event, a message here has no `member`, and so no roles."""
        channel, limit = request.match_info["channel"], int(request.query["limit"])
        self._insist([] if 1 <= limit <= 100 else [f"a limit of {limit}"])
        denied = self.denied.get(PARENTS.get(int(channel), int(channel)), 0)
        if denied & VIEW:
            raise Rejected(403, 50001, "Missing Access")
        before = int(request.query.get("before", 1 << 63))
        every = [*self._written, *(self._as_message(p) for p in self.posts if not p.private)]
        found = [m for m in every if m["channel_id"] == channel and int(m["id"]) < before]
        found.sort(key=lambda message: -int(message["id"]))
        if not self.content_allowed and int(channel) not in map(dm, self.members):
            found = [m if f"<@{BOT}>" in m["content"] else m | {"content": ""} for m in found]
        return _json([] if denied & HISTORY else found[:limit])

    async def _create(self, request):
        channel, body = int(request.match_info["channel"]), await self._body(request)
        if self.rate_limited:
            self.rate_limited -= 1
            return _json({"retry_after": 0.1, "global": False}, 429, Via="1.1 google")
        if channel not in (CHANNEL, LOUNGE, *PARENTS, *map(dm, self.members)):
            raise Rejected(404, 10003, "Unknown Channel")
        if channel in map(dm, self.closed_dms):
            raise Rejected(403, 50007, "Cannot send messages to this user")
        answers = int(body.get("message_reference", {}).get("message_id", 0)) or None
        needs = VIEW | (SEND_IN_THREADS if channel in PARENTS else SEND)
        needs |= HISTORY * bool(answers) | ATTACH * ("files" in body)
        if needs & self.denied.get(PARENTS.get(channel, channel), 0):
            raise Rejected(403, 50013, "Missing Permissions")
        same = [p for p in self.posts if body.get("enforce_nonce") and p.nonce == body["nonce"]]
        post = same[0] if same else self._fill(Posted(self._snowflake(), channel, answers), body)
        if not same:
            self.posts.append(post)
            if self.answers_lost:
                self.answers_lost -= 1
                raise Rejected(503, 0, "Service Unavailable")
        return _json(self._as_message(post))

    def _acknowledged(self, request):
        asked = self._interactions[request.match_info["token"]]
        if not asked.acknowledged:
            raise Rejected(404, 10015, "Unknown Webhook")
        return asked

    async def _edit(self, request):
        id, by_hook = request.match_info["id"], "token" in request.match_info
        original = self._acknowledged(request).original if by_hook else None
        found = (p for p in self.posts if str(p.id) == id and (by_hook or not p.private))
        post = original if id == "@original" else next(found, None)
        if post is None:
            raise Rejected(404, 10008, "Unknown Message")
        self._fill(post, await self._body(request)).edits += 1
        return _json(self._as_message(post))

    def _answer_to(self, asked, body):
        private = bool(body.get("flags", 0) & EPHEMERAL)
        return Posted(self._snowflake(), asked.channel, asked.id, private)

    async def _follow_up(self, request):
        asked, body = self._acknowledged(request), await self._body(request)
        self.posts.append(self._fill(self._answer_to(asked, body), body))
        return _json(self._as_message(self.posts[-1]))

    async def _callback(self, request):
        asked, body = self._interactions[request.match_info["token"]], await request.json()
        if asked.let_through:
            await asked.let_through.wait()
        if asked.dead:
            raise Rejected(404, 10062, "Unknown interaction")
        if asked.acknowledged:
            raise Rejected(400, 40060, "Interaction has already been acknowledged.")
        kind, data = body["type"], body.get("data", {})
        allowed = {2: (4, 5), 3: (4, 5, 6, 7), 4: (8,)}[asked.event["type"]]
        self._insist([] if kind in allowed else [f"a response of type {kind}"])
        if kind in (4, 5):
            asked.original = self._answer_to(asked, data)
            self.posts.append(asked.original)
        if kind in (4, 7):
            self._fill(asked.original, data)
        if kind == 8:
            self._insist(message_faults(data, new=False))
            asked.choices = data["choices"]
        asked.acknowledged = True
        return _json({"interaction": {"id": str(asked.id)}})
