"""Secrets from the environment: text, a seed for one-time codes, or a command."""

import pickle
import shlex
import sys

import pyotp
import pytest

from evoskill.cli.params import read_secrets
from evoskill.errors import InputError
from evoskill.providers import secret_sources
from tests.support.portal import SEED

VARIABLE = "EVOSKILL_SECRET_CODE"


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for suffix, value in variables.items():
            monkeypatch.setenv(f"{VARIABLE}_{suffix}", value)
        return pickle.loads(pickle.dumps(read_secrets(["code"])))["code"]  # as for a job's worker

    return read


@pytest.mark.parametrize(
    "seed", [SEED, f"{SEED[:8]} {SEED[8:]}".lower(), f"otpauth://totp/Shop:ann?secret={SEED}"]
)
def test_a_seed_gives_no_code_twice_and_none_that_is_about_to_expire(read, monkeypatch, seed):
    slept = []
    clock = type("Clock", (), {"time": lambda: 3029.0 + sum(slept), "sleep": slept.append})
    monkeypatch.setattr(secret_sources, "time", clock)
    code = read(TOTP=seed)
    assert [code(), code()] == [pyotp.TOTP(SEED).at(3030), pyotp.TOTP(SEED).at(3060)]
    assert slept == [1, 30] and SEED not in repr(code)


def test_a_command_is_run_each_time_without_a_shell(read):
    secret = read(
        COMMAND=shlex.join([sys.executable, "-c", "import sys; print(sys.argv[1])", "a $b; c"]),
        ORIGINS="https://login.example.com/start, https://erp.example.com",
    )
    assert secret.value() == "a $b; c"
    assert secret.origins == ("https://login.example.com", "https://erp.example.com")
    with pytest.raises(InputError, match="status 3"):
        read(COMMAND=shlex.join([sys.executable, "-c", "exit(3)"])).value()


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"TOTP": "not-a-seed!"}, "Base32"),
        ({"TOTP": f"otpauth://hotp/x?secret={SEED}&counter=1"}, "otpauth://totp/"),
        ({"COMMAND": "vault 'open"}, "cannot be read"),
        ({"TOTP": SEED, "COMMAND": "vault"}, "keep one"),
        ({"TOTP": SEED, "ORIGINS": "example.com"}, "whole addresses"),
    ],
)
def test_a_bad_variable_is_named_and_not_echoed(read, variables, said):
    with pytest.raises(InputError, match=said) as raised:
        read(**variables)
    assert VARIABLE in str(raised.value)
    assert not any(value in str(raised.value) for value in (SEED, "not-a-seed"))
