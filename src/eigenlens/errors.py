"""What a user can get wrong. Each message names the thing, the cause and the remedy."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class EigenlensError(Exception):
    """A mistake that the user can put right; the command line shows it as one line."""


class DataError(EigenlensError, ValueError):
    """Rows, labels, a folder or a manifest that cannot be learnt from."""


class ParameterError(EigenlensError, ValueError):
    """A setting outside its range, or one that the data cannot support."""


class TooManyComponentsError(ParameterError):
    """More directions were asked for than the data gives."""

    most: int


class PhotoError(EigenlensError, ValueError):
    """One photo that cannot be read."""


class MissingPhotoError(PhotoError):
    """A path at which there is no file."""


class VideoError(EigenlensError, ValueError):
    """A video that cannot be read, or not to its end."""


class ModelError(EigenlensError, ValueError):
    """A model file that cannot be opened or written."""


class SetupError(EigenlensError, RuntimeError):
    """Something missing around the program: weights, an extra, a cluster."""


class OutOfMemoryError(EigenlensError, MemoryError):
    """Too little memory to decode a photo. The photo is not at fault, so it is never skipped."""


class DataWarning(UserWarning):
    """Part of the input was left out, and the rest was used."""


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=3)


@contextmanager
def needing_extra(what: str, extra: str) -> Iterator[None]:
    """Explain an import that fails inside the block for want of an optional dependency."""
    try:
        yield
    except ImportError as error:
        raise SetupError(
            f"{what} needs the {extra} extra ({error.name} is missing); in eigenlens's folder, "
            f"run: pip install '.[{extra}]'"
        ) from None
