from typing import Annotated, Literal

import pytest

from bridge.commands import Catalog, Range, Refusal, command, parse_typed
from bridge.config import BUILTIN


@command(allow="members")
def feed(
    tank: Literal["Big", "small"], grams: Annotated[int, Range(5, 50)] = 20, loud: bool = False
):
    """Feed the fish."""
    return tank, grams, loud


def test_one_declaration_gives_syntax_checks_usage_and_schema():
    catalog = Catalog([*BUILTIN, feed])
    assert feed.call(parse_typed(catalog, "feed big loud=yes").args) == ("Big", 20, True)
    assert feed.usage == "feed <tank> [grams=5-50] [loud=yes|no]"
    assert feed.params["grams"].type.schema() == {"type": "integer", "minimum": 5, "maximum": 50}
    assert feed.allow == ("members",)
    with pytest.raises(Refusal):
        parse_typed(catalog, "feed big 51")


def test_a_name_cannot_be_declared_twice():
    with pytest.raises(ValueError, match="twice"):
        Catalog([*BUILTIN, command("led_on")(lambda: None)])


def test_a_parameter_needs_a_type_that_can_be_typed():
    def sort(items: list[str]): ...

    with pytest.raises(TypeError, match="'items' must be annotated"):
        command()(sort)
