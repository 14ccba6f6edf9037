"""`pintalk backup` and `pintalk restore`."""

import shutil
from zipfile import ZipFile

import pytest

from bridge.cli.backup import backup, restore
from bridge.store import FILE_NAME, Brands, Database, StoreError
from bridge.store.folders import data_folder


@pytest.fixture
def config(tmp_path, monkeypatch):
    (tmp_path / "tank").mkdir()
    monkeypatch.chdir(tmp_path / "tank")
    (tmp_path / "tank/.env").write_text("DISCORD_TOKEN=hush\n")
    (tmp_path / "tank/devices.yaml").write_text("language: en\n")
    return tmp_path / "tank/devices.yaml"


async def names(folder):
    with Database(folder) as database:
        return [brand.name for brand in await Brands(database).all()]


async def test_a_backup_beside_a_running_bridge_is_restored_once_that_has_stopped(config, tmp_path):
    folder, file = data_folder(config, simulated=False), tmp_path / "b.zip"
    with Database(folder) as database:
        await Brands(database).add("㈱ソフトⅢ")
        backup(file)
        await Brands(database).add("later")
        with pytest.raises(StoreError, match="already using"):
            restore(file)
    with ZipFile(file) as zipped:
        assert zipped.namelist() == [FILE_NAME, "setup/devices.yaml"]
    config.write_text("language: ja\n")
    restore(file)
    assert await names(folder) == ["㈱ソフトⅢ"] and config.read_text() == "language: ja\n"
    assert "later" in await names(next(folder.glob("replaced-*")))


async def test_a_new_machine_gets_the_set_up_back(config, tmp_path, monkeypatch):
    folder, file = data_folder(config, simulated=False), tmp_path / "b.zip"
    with Database(folder) as database:
        await Brands(database).add("NTT")
    (folder / "learnt_codes.json").write_text("{}")
    backup(file, with_secrets=True)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(config.parent)
    shutil.rmtree(folder)
    restore(file)
    assert "hush" in (tmp_path / ".env").read_text()
    folder = data_folder(tmp_path / "devices.yaml", simulated=False)
    assert await names(folder) == ["NTT"] and (folder / "learnt_codes.json").exists()


@pytest.mark.parametrize("fault", ["cut short", "not a zip", "damaged database"])
async def test_a_bad_backup_changes_nothing(config, tmp_path, fault):
    folder, file = data_folder(config, simulated=False), tmp_path / "b.zip"
    with Database(folder) as database:
        await Brands(database).add("NTT")
    backup(file)
    if fault == "damaged database":
        with ZipFile(file, "w") as zipped:
            zipped.writestr(FILE_NAME, b"x" * 5000)
    else:
        file.write_bytes(file.read_bytes()[:-200] if fault == "cut short" else b"hello")
    with pytest.raises(StoreError, match=r"b\.zip"):
        restore(file)
    assert await names(folder) == ["NTT"]
