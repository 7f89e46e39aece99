"""Debian's PHP, run from the cache with its own web server."""

import re
from pathlib import Path

from benchmarks.apps import SetupError
from benchmarks.field import packages

PACKAGES = ("cli", "common", "opcache", "intl", "mbstring", "mysql", "sqlite3", "xml")
EXTENSIONS = (  # each after those that it needs
    "ctype", "fileinfo", "iconv", "tokenizer", "intl", "mbstring", "dom", "xml", "xmlreader",
    "simplexml", "mysqlnd", "mysqli", "pdo", "pdo_sqlite",
)  # fmt: skip


def from_root(root: Path, program: str) -> list[str | Path]:
    """The command for an unpacked program, which finds the libraries unpacked beside it."""
    folders = [*root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*")]
    return ["env", f"LD_LIBRARY_PATH={':'.join(map(str, folders))}", root / program]


def command() -> list[str | Path]:
    """The interpreter, with no settings of the system's and no way to send mail."""
    php = re.findall(r"(php[\d.]+)-cli", packages.run(["apt-cache", "depends", "php-cli"]))
    if not php:
        raise SetupError("apt knows no php-cli; run `apt-get update`")
    root = packages.debian("php", *(f"{php[0]}-{name}" for name in PACKAGES))
    settings = [
        f"extension_dir={next(root.glob('usr/lib/php/*/opcache.so')).parent}",
        "zend_extension=opcache",
        *(f"extension={name}" for name in EXTENSIONS),
        "display_errors=0",
        "log_errors=1",
        "memory_limit=512M",
        "sendmail_path=true",
    ]
    return [*from_root(root, f"usr/bin/{php[0]}"), "-n", *(f"-d{line}" for line in settings)]
