"""A decoded frame, which becomes pixels only if it is looked at."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.errors import VideoError
from eigenlens.numerics.arrays import Array

_LONGEST_SIDE = 960  # enough for a closer look


@dataclass(frozen=True)
class Picture:
    frame: Any  # PyAV's
    pixel_aspect: float
    source: str  # for messages

    def pixels(self) -> Array:
        """Upright RGB, with square pixels."""
        frame = self.frame
        width = frame.width * self.pixel_aspect
        scale = min(1, _LONGEST_SIDE / max(width, frame.height))
        size = max(1, round(scale * width)), max(1, round(scale * frame.height))
        pixels = self._converted(None, *size, "rgb24", interpolation="AREA")
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            turn = np.frombuffer(bytes(matrix), "i4").reshape(3, 3)[:2, :2]
            (across, turn_down), (turn_across, down) = turn
            if abs(turn_down) > abs(across):
                pixels, across, down = pixels.swapaxes(0, 1), turn_across, turn_down
            pixels = pixels[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
        return np.ascontiguousarray(pixels)

    def thumbnail(self, scaler: Any) -> Array:
        """Tiny and grey. A ``scaler`` that is used again makes it cheap enough for every frame."""
        return self._converted(scaler, 32, 18, "gray", interpolation="POINT").astype(np.int16)

    def _converted(self, scaler: Any, *size_and_format: Any, interpolation: str) -> Array:
        from av.video.reformatter import VideoReformatter

        scaler = scaler or VideoReformatter()
        try:
            converted = scaler.reformat(self.frame, *size_and_format, interpolation=interpolation)
        except OSError:
            raise VideoError(
                f"{self.source}: its colours are stored in a way that cannot be converted to RGB; "
                "export it again with BT.709 colours"
            ) from None
        return converted.to_ndarray()
