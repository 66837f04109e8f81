"""One frame of an animation, drawn in the world's own coordinates."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw, ImageFont

from ..figures.style import BLUE, FAINT, GREEN, INK, RED, SKY

FRAMES_A_SECOND = 25
WIDTH, HEIGHT = 640, 240

_FINER = 2  # Pillow's shapes have jagged edges, so frames are drawn larger and then reduced.


@functools.cache
def _font() -> Any:
    return ImageFont.load_default(14 * _FINER)


@functools.cache
def _palette() -> Image.Image:
    """The figures' colours and their tints. One palette for all frames keeps a GIF small, and steady."""
    colours = np.array([ImageColor.getrgb(each) for each in (INK, FAINT, BLUE, SKY, RED, GREEN)])
    tints = 255 + np.linspace(0.2, 1, 5)[:, None, None] * (colours - 255)
    image = Image.new("P", (1, 1))
    image.putpalette([255, 255, 255, *tints.round().astype(int).ravel().tolist()])
    return image


class Canvas:
    """`centre` is the world's point in the frame's middle, and `scale` the pixels to one of its units."""

    def __init__(self, centre: ArrayLike, scale: float, size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
        self._image = Image.new("RGB", (size[0] * _FINER, size[1] * _FINER), "white")
        self._pen = ImageDraw.Draw(self._image)
        self._centre, self._scale = np.asarray(centre, dtype=float), scale * _FINER

    def _pixels(self, points: ArrayLike) -> list[tuple[float, float]]:
        offsets = (np.atleast_2d(np.asarray(points)) - self._centre) * (self._scale, -self._scale)
        return [(x, y) for x, y in offsets + np.divide(self._image.size, 2)]

    def line(self, points: ArrayLike, colour: str, width: float = 1) -> None:
        """Through the points, with round joints. Widths and radii are in pixels."""
        self._pen.line(self._pixels(points), colour, round(width * _FINER))
        if width > 2:
            self.discs(points, colour, width / 2 - 0.4)

    def discs(self, centres: ArrayLike, colour: str, radius: float) -> None:
        for centre in self._pixels(centres):
            self._pen.circle(centre, radius * _FINER, colour)

    def polygon(self, corners: ArrayLike, colour: str) -> None:
        self._pen.polygon(self._pixels(corners), colour)

    def label(self, point: ArrayLike, text: str, colour: str, anchor: str = "mm") -> None:
        self._pen.text(self._pixels(point)[0], text, colour, _font(), anchor)

    def caption(self, text: str, colour: str, right: bool = False) -> None:
        """In an upper corner."""
        margin = 12 * _FINER
        place, anchor = (self._image.width - margin, "ra") if right else (margin, "la")
        self._pen.text((place, margin / 1.5), text, colour, _font(), anchor)

    def frame(self) -> Image.Image:
        return self._image.reduce(_FINER).quantize(palette=_palette(), dither=Image.Dither.NONE)
