"""Secrets that are made when they are needed: a one-time code, or a command's output."""

import os
import shlex
import subprocess
import time
from dataclasses import dataclass, field
from threading import Lock

import pyotp

from evoskill.errors import InputError

_COMMAND_SECONDS = 120
_LAST_SECONDS = 2  # of a code's life, in which it would expire on its way
_turn = Lock()


@dataclass
class Totp:
    """Gives the current code of a Base32 seed or an otpauth:// address, and no code twice."""

    seed: str = field(repr=False)
    _given: int = -1
    """The number of the latest period whose code was given."""

    def __post_init__(self) -> None:
        try:
            self._generator().now()
        except (ValueError, TypeError):
            raise InputError("a TOTP seed is Base32 text, or an otpauth://totp/ address") from None

    def _generator(self) -> pyotp.TOTP:
        if not self.seed.startswith("otpauth:"):
            return pyotp.TOTP("".join(self.seed.split()))
        if not isinstance(parsed := pyotp.parse_uri(self.seed), pyotp.TOTP):
            raise ValueError
        return parsed

    def __call__(self) -> str:
        generator = self._generator()
        seconds = generator.interval
        with _turn:  # a server takes each code once
            soon = time.time() + min(_LAST_SECONDS, seconds / 4)
            period = self._given = max(int(soon // seconds), self._given + 1)
        time.sleep(max(0, period * seconds - time.time()))
        return generator.generate_otp(period)


@dataclass(frozen=True)
class Command:
    """Gives what a program prints. It is started with no shell."""

    line: str = field(repr=False)

    def __post_init__(self) -> None:
        if not self._arguments():
            raise InputError("a secret's command names no program")

    def _arguments(self) -> list[str] | str:
        try:
            return self.line.strip() if os.name == "nt" else shlex.split(self.line)
        except ValueError as error:
            raise InputError(f"a secret's command cannot be read: {error}") from None

    def __call__(self) -> str:
        try:
            done = subprocess.run(
                self._arguments(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                timeout=_COMMAND_SECONDS, check=False,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            raise InputError(f"its command took over {_COMMAND_SECONDS} s") from None
        except OSError as error:
            raise InputError(f"its command cannot be started: {error.strerror}") from None
        if done.returncode:
            raise InputError(f"its command ended with status {done.returncode}")
        return done.stdout.rstrip("\r\n")
