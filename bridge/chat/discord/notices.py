"""News that answers no message: where it goes, and how a flapping board is kept from flooding."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import discord

from bridge.chat.discord.client import FAILURES, Client
from bridge.chat.discord.delivery import Post, send, to
from bridge.chat.discord.markdown import PAGE, paginate
from bridge.commands import Note, Notice
from bridge.conversation import Conversation

BURST = 4
FIRST_GAP = 30.0
LONGEST_GAP = 600.0
CALM_AFTER = 1800.0
GATHER = 0.25
RETRY_AFTER = 10.0
LATE_AFTER = 60.0
MOST_WAITING = 100
MOST_PINGS = 40
"""Of roles, and of users: as many as one message can hold."""

log = logging.getLogger(__name__)


@dataclass
class _Topic:
    heard_at: float
    told_at: float = 0
    told: int = 0
    held: list[Notice] = field(default_factory=list)


class Thinner:
    """Of one topic, the first few notices pass. Then only the latest does, at growing intervals."""

    def __init__(self, tell: Callable[[Notice], None]) -> None:
        self._tell = tell
        self._topics: dict[str, _Topic] = {}
        self._loop = asyncio.get_running_loop()

    def offer(self, notice: Notice) -> None:
        if notice.topic is None:
            self._tell(notice)
            return
        now = self._loop.time()
        topic = self._topics.setdefault(notice.topic, _Topic(now))
        if now - topic.heard_at > CALM_AFTER:
            topic.told = 0
        topic.heard_at = now
        topic.held.append(notice)
        if topic.told < BURST:
            self._release(topic)
        elif len(topic.held) == 1:
            gap = min(FIRST_GAP * 2 ** min(topic.told - BURST, 10), LONGEST_GAP)
            self._loop.call_at(topic.told_at + gap, self._release, topic)

    def _release(self, topic: _Topic) -> None:
        *skipped, latest = topic.held
        topic.held, topic.told, topic.told_at = [], topic.told + 1, self._loop.time()
        if skipped:
            latest = replace(
                latest, notes=(*latest.notes, Note("discord_thinned", count=len(skipped)))
            )
        self._tell(latest)


@dataclass
class _Letter:
    post: Post
    place: int | None
    written_at: float
    started: bool = False
    settled: dict[int, bool] = field(default_factory=dict)
    """The channels that have taken or refused it, which a second attempt leaves out."""

    def take_in(self, later: "_Letter") -> bool:
        """What happens together, such as a board's cut-offs, is told in one message."""
        joined = f"{self.post.content}\n{later.post.content}"
        together = later.place == self.place and later.written_at - self.written_at < GATHER
        plain = not (self.post.pings or later.post.pings)
        if taken := together and plain and not self.started and len(joined) < PAGE // 2:
            self.post = Post(joined)
        return taken


class Notices:
    """Outlives a connection, so that what happens during an outage is told after it."""

    def __init__(self, conversation: Conversation) -> None:
        self.offer = Thinner(self._write).offer
        self._conversation = conversation
        self._waiting: deque[_Letter] = deque()
        self._written = asyncio.Event()
        self._now = asyncio.get_running_loop().time

    async def keep_posting(self, client: Client, owner: Callable[[], int]) -> None:
        while True:
            await self._written.wait()
            await asyncio.sleep(GATHER)
            while self._waiting:
                try:
                    await self._post(self._waiting[0], client, owner())
                    self._waiting.popleft()
                except FAILURES:
                    await asyncio.sleep(RETRY_AFTER)
            self._written.clear()

    def _write(self, notice: Notice) -> None:
        text = self._conversation.wording.notes(notice.notes, self._conversation.config.language)
        place = int(notice.place) if notice.place and notice.place.isdecimal() else None
        for post in self._with_pings(list(map(Post, paginate(text))), notice.ping):
            last = self._waiting[-1] if self._waiting else None
            letter = _Letter(post, place, self._now())
            if not (last and last.take_in(letter)):
                self._waiting.append(letter)
        while len(self._waiting) > MOST_WAITING:
            del self._waiting[1]  # the first may be on its way
        self._written.set()

    def _with_pings(self, posts: list[Post], names: tuple[str, ...]) -> list[Post]:
        """Discord is told whom it may alert, so no text can add to them."""
        known = self._conversation.config.groups
        groups = [known[name] for name in names if name in known]
        roles = list(dict.fromkeys(role for group in groups for role in group.roles))[:MOST_PINGS]
        users = list(dict.fromkeys(user for group in groups for user in group.users))[:MOST_PINGS]
        if not (roles or users):
            return posts
        line = " ".join([*(f"<@&{role}>" for role in roles), *(f"<@{user}>" for user in users)])
        pings = discord.AllowedMentions(
            everyone=False,
            roles=[discord.Object(role) for role in roles],
            users=[discord.Object(user) for user in users],
            replied_user=False,
        )
        if posts and len(line) + len(posts[0].content) < PAGE // 2:
            return [Post(f"{line} {posts[0].content}", pings=pings), *posts[1:]]
        return [*posts, Post(line, pings=pings)]

    async def _post(self, letter: _Letter, client: Client, owner: int) -> None:
        letter.started = True
        post = letter.post
        if (delay := self._now() - letter.written_at) > LATE_AFTER:
            post = replace(
                post, content=f"-# <t:{int(client.clock.now() - delay)}:f>\n{post.content}"
            )
        configured = [int(number) for number in self._conversation.config.discord.channels]
        for channels in ([letter.place] if letter.place else [], configured):
            for channel in channels:
                if channel not in letter.settled:
                    # Discord would take the same nonce in a second channel for a repeat.
                    copy = replace(post, nonce=f"{post.nonce[:20]}{len(letter.settled)}")
                    way = to(client.get_partial_messageable(channel))
                    letter.settled[channel] = await send(copy, [way]) is not None
            if any(letter.settled.values()):
                return

        async def to_owner(post: Post) -> discord.Message:
            return await to(await client.create_dm(discord.Object(owner)))(post)

        if await send(post, [to_owner]) is None:
            log.warning(
                "A notice has nowhere to go. Add a channel to discord.channels, or let the"
                " server's members send you direct messages: %r",
                post.content,
            )
