import os

import pytest

from bridge.config import ConfigError, Secrets

NAME = "PINTALK_SECRET"


@pytest.fixture
def env(tmp_path):
    return tmp_path / ".env"


def beside(env):
    return Secrets.beside(env.with_name("devices.yaml"))


@pytest.mark.parametrize(
    "text",
    [
        "PINTALK_SECRET=a$b#c",
        "OTHER='two\nlines=='\nPINTALK_SECRET=a$b#c",
        "\ufeffPINTALK_SECRET=a$b#c\r\nOTHER=1\r\n",
        "# note\n\n  export PINTALK_SECRET = 'a$b#c'  # note\n",
        'pintalk_secret="a$b#c"\n',
        "PINTALK_SECRET=“a$b#c” \n",
        "PINTALK_SECRET=\nPINTALK_SECRET=a$b#c\nPINTALK_SECRET=\n",
    ],
)
def test_a_stored_secret_is_found_and_left_alone(env, text):
    env.write_bytes(text.encode())
    assert beside(env).ensure(NAME) == "a$b#c"
    assert env.read_bytes() == text.encode()


@pytest.mark.parametrize(
    "line",
    [
        "PINTALK_SECRET: hunter2",
        "PINTALK_SECRET:hunter2",
        "PINTALK_SECRET＝hunter2",
        "set PINTALK_SECRET=hunter2",
        "PINTALK_SECRET='hunter2",
        "WIFI_SSID='home\nPINTALK_SECRET=hunter2\nWIFI_PASSWORD=x'",
        "A=hunter2",
    ],
)
def test_a_doubtful_line_is_refused_and_not_shown(env, line):
    env.write_text(f"A=1\n\n{line}\n", "utf-8")
    with pytest.raises(ConfigError, match=r"\.env:3: ") as caught:
        beside(env)
    assert "hunter2" not in str(caught.value).lower()


def test_the_environment_wins_unless_it_is_empty(env, monkeypatch):
    env.write_text("WIFI_SSID=file\nWIFI_PASSWORD=hunter2\nDIFY_API_KEY=\n")
    monkeypatch.setenv("WIFI_SSID", "shell")
    monkeypatch.setenv("WIFI_PASSWORD", "")
    secrets = beside(env)
    got = [secrets.get(name) for name in ("WIFI_SSID", "WIFI_PASSWORD", "DIFY_API_KEY")]
    assert got == ["shell", "hunter2", None]
    assert "hunter2" not in repr(secrets)


def test_a_secret_is_generated_once(env):
    env.write_text("WIFI_SSID=home")
    env.with_name(".gitignore").write_text("build/")
    first, second = beside(env), beside(env)
    secret = first.ensure(NAME)
    assert len(secret) >= 32
    assert second.ensure(NAME) == beside(env).get(NAME) == secret
    assert first.ensure("PINTALK_API_TOKEN") != secret
    assert beside(env).get("WIFI_SSID") == "home"
    assert env.with_name(".gitignore").read_text() == "build/\n.env\n"


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_file_is_made_private(env):
    env.touch()
    env.chmod(0o644)
    assert "chmod 600" in beside(env).warnings[0]
    beside(env).ensure(NAME)
    assert (env.stat().st_mode & 0o777, beside(env).warnings) == (0o600, ())


def test_a_file_that_cannot_be_read(env):
    env.write_text("WIFI_SSID=我が家", "shift_jis")
    with pytest.raises(ConfigError, match="not UTF-8"):
        beside(env)


def test_a_file_that_powershell_wrote(env):
    env.write_text("WIFI_SSID=我が家\r\n", "utf-16")
    made = beside(env).ensure(NAME)
    assert (beside(env).get("WIFI_SSID"), beside(env).get(NAME)) == ("我が家", made)


@pytest.mark.parametrize(
    ("line", "value", "warned"),
    [
        ("WIFI_PASSWORD=abc #def", "abc", True),
        ("export WIFI_PASSWORD = abc\t# def", "abc", True),
        ("WIFI_PASSWORD='abc #def'", "abc #def", False),
        ('WIFI_PASSWORD="abc" # at home', "abc", False),
        ("WIFI_PASSWORD=abc#def", "abc#def", False),
    ],
)
def test_a_value_that_a_comment_cuts_short_is_named_without_being_shown(env, line, value, warned):
    env.write_text(f"# mine\n\n{line}\n")
    env.chmod(0o600)
    secrets = beside(env)
    assert secrets.get("WIFI_PASSWORD") == value
    assert [w.startswith(f"{env}:3: WIFI_PASSWORD") for w in secrets.warnings] == [True] * warned
    assert not any("abc" in w or "def" in w for w in secrets.warnings)


def test_a_secret_that_cannot_be_stored_is_not_used(tmp_path):
    secrets = beside(tmp_path / "absent" / ".env")
    with pytest.raises(ConfigError, match="cannot be written"):
        secrets.ensure(NAME)
    assert secrets.get(NAME) is None


def test_a_virtual_environment_called_env_holds_no_secrets(env):
    env.mkdir()
    secrets = beside(env)
    assert secrets.get(NAME) is None
    mode = env.stat().st_mode
    with pytest.raises(ConfigError, match="is a folder"):
        secrets.ensure(NAME)
    assert env.stat().st_mode == mode
