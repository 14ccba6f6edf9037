"""A message to a reply: the routers in order, questions and confirmations, and the wording."""

from bridge.conversation.conversation import Conversation
from bridge.conversation.interpreter import Interpreter
from bridge.conversation.reply import Prompt, Reply
from bridge.conversation.resolver import Resolver
from bridge.conversation.wording import Wording
from bridge.engine import Event, Presence, PresenceChanged, StateChanged

__all__ = [
    "Conversation",
    "Event",
    "Interpreter",
    "Presence",
    "PresenceChanged",
    "Prompt",
    "Reply",
    "Resolver",
    "StateChanged",
    "Wording",
]
