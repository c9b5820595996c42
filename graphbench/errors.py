"""The one error that graphbench raises for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad arguments or input. The message names the cause and the next step."""


def unknown(kind: str, word: str, choices: Iterable[str]) -> InputError:
    """The error for a `word` that is none of the `choices`."""
    known = list(choices)
    return InputError(
        f"unknown {kind} {word!r}.{did_you_mean(word, known)} Choose from: {', '.join(known)}."
    )


def of_system(error: OSError) -> InputError:
    """For what the system refused graphbench itself, which is no backend's doing."""
    place = f" ({error.filename})" if error.filename else ""
    return InputError(
        f"the system refused: {error.strerror or error}{place}. Check free space, permissions and "
        "limits. Whatever had finished is stored."
    )


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""
