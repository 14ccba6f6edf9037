"""Each set-up has a data folder of its own."""

import shutil

import pytest

from bridge.store import folders
from bridge.store.folders import MARKER, data_folder


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def setup(tmp_path):
    def write(path):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).touch()
        return tmp_path / path

    return write


def real(config, **how):
    return data_folder(config, simulated=False, **how)


def test_no_two_share_one_and_each_finds_its_own_again(setup):
    configs = [setup("tank/devices.yaml"), setup("shed/devices.yaml"), setup("shed/b.yaml"), None]

    def each():
        return [data_folder(c, simulated=sim) for c in configs for sim in (False, True)]

    first = each()
    assert len(set(first)) == 8 and each() == first


def test_it_follows_a_move_and_not_a_copy(setup, tmp_path):
    own = [real(setup(f"tank/{name}")) for name in ("devices.yaml", "b.yaml")]
    shutil.copytree(tmp_path / "tank", tmp_path / "copy")
    copy = real(tmp_path / "copy/devices.yaml")
    assert copy not in own
    (tmp_path / "tank").rename(tmp_path / "水槽")
    (tmp_path / "copy").rename(tmp_path / "copy2")
    assert real(setup("new/devices.yaml")) not in (*own, copy)
    assert real(tmp_path / "copy2/devices.yaml") == copy
    assert [real(tmp_path / "水槽" / name) for name in ("b.yaml", "devices.yaml")] == own[::-1]


def test_a_lost_id_or_a_renamed_file_loses_nothing(setup):
    config = setup("tank/devices.yaml")
    own = real(config)
    config.with_name(MARKER).unlink()
    assert real(config) == own
    assert real(config.rename(config.with_name("tank.yaml"))) == own


def test_the_folder_of_the_first_release_goes_to_its_owner(setup, root):
    owner = setup("tank/devices.yaml")
    (root / "bridge").mkdir(parents=True)
    (root / "bridge/setup").write_text(str(owner), "utf-8")
    assert real(setup("shed/devices.yaml")) != root / "bridge"
    assert real(owner) == root / "bridge"


def test_looking_writes_nothing(setup, root):
    config = setup("tank/devices.yaml")
    assert real(config, claim=False) == root / "bridge"
    assert not root.exists() and not config.with_name(MARKER).exists()
