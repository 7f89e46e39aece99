"""onnxruntime, which the base install leaves out where it has no build."""

from typing import Any

from evoskill.errors import EvoskillError


class NoRuntimeError(EvoskillError):
    """onnxruntime is not installed."""


def load_onnxruntime() -> Any:
    try:
        import onnxruntime
    except ImportError as error:
        raise NoRuntimeError(
            f"onnxruntime cannot be imported ({error}). It may have no build for this Python and "
            "platform; with Python 3.13 it is installed"
        ) from None
    return onnxruntime
