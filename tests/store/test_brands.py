"""Brands and their aliases."""

import pytest

from bridge.commands import Refusal
from bridge.store import Brand, Brands, Database

NTT = Brand("NTT", ("日本電信電話",))


@pytest.fixture
async def brands(tmp_path):
    with Database(tmp_path) as database:
        await Brands(database).add("NTT", "日本電信電話")
        yield Brands(database)


async def test_a_name_is_found_in_any_case_or_width_and_keeps_its_own(brands):
    assert [await brands.find(name) for name in ("ntt", "ＮＴＴ", "日本電信電話")] == [NTT] * 3


@pytest.mark.parametrize(
    ("method", "names", "codes"),
    [
        ("add", ["ｎｔｔ"], ["brand_exists"]),
        ("add", ["日本電信電話"], ["alias_exists"]),
        ("add", ["Sony", "NTT"], ["brand_exists"]),
        ("add", ["Sony", "SONY"], ["alias_is_name"]),
        ("add_alias", ["NTT", "日本電信電話"], ["alias_exists"]),
        ("add_alias", ["NTTT", "x"], ["unknown_brand", "did_you_mean"]),
        ("delete_alias", ["NTT"], ["not_an_alias"]),
        ("delete", ["%"], ["unknown_brand"]),
    ],
)
async def test_a_refusal_says_why_and_changes_nothing(brands, method, names, codes):
    with pytest.raises(Refusal) as raised:
        await getattr(brands, method)(*names)
    assert [note.code for note in raised.value.notes] == codes
    assert await brands.all() == [NTT]


async def test_an_alias_stands_for_its_brand_and_goes_with_it(brands):
    assert (await brands.add_alias("日本電信電話", "9432")).aliases == ("日本電信電話", "9432")
    assert await brands.delete_alias("9432") == NTT
    assert await brands.delete("日本電信電話") == NTT
    assert await brands.add("日本電信電話", "ntt") == Brand("日本電信電話", ("ntt",))


async def test_names_are_only_text(brands):
    names = ["'; DROP TABLE names; --", "007", "7", "A B", "A_B"]
    for name in names:
        await brands.add(name)
    assert [brand.name for brand in await brands.all()] == [*names, "NTT"]
