"""Reading the TOML files that users write."""

import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from graphbench.errors import InputError, unknown


def read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, and with "
            "backslashes in it 'single quotes'."
        ) from error


def require_known(keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise unknown("key", key, known)
