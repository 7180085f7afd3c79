"""Plots completeness against mean wait. The best heuristics are at the top left."""

from collections.abc import Iterator
from math import ceil, floor, log10
from xml.etree.ElementTree import Element

from ..results import Score
from .markup import create_element

_LEFT, _RIGHT, _TOP = 48, 600, 14
_LABEL_LEFT = _RIGHT + 40
_MIN_PLOT_HEIGHT, _AXIS_HEIGHT = 280, 42
_CHARACTER_WIDTH, _LINE_HEIGHT = 7.5, 17
_MAX_LABEL_LENGTH = 48


class _Scale:
    """Maps a mean wait to x, logarithmically, and a share to y."""

    def __init__(self, scores: list[Score]) -> None:
        exponents = [log10(_get_mean_wait(score)) for score in scores]
        first, last = floor(min(exponents, default=1)), ceil(max(exponents, default=3))
        self.exponents = range(first, max(last, first + 1) + 1)
        self.bottom = _TOP + max(_MIN_PLOT_HEIGHT, _LINE_HEIGHT * len(scores))

    def get_x(self, ms: float) -> float:
        fraction = (log10(ms) - self.exponents[0]) / (len(self.exponents) - 1)
        return round(_LEFT + (_RIGHT - _LEFT) * fraction, 1)

    def get_y(self, share: float) -> float:
        return round(self.bottom - (self.bottom - _TOP) * share, 1)


def draw_chart(scores: list[Score]) -> Element:
    """Return an SVG plot of `scores`, best first. The labels form a column, so none can overlap."""
    scores = [score for score in scores if score.runs > score.errors]
    scale = _Scale(scores)
    label_y_values = _spread_labels(
        [scale.get_y(score.complete / score.runs) for score in scores], scale
    )
    points = [_draw_point(score, y, scale) for score, y in zip(scores, label_y_values, strict=True)]
    label_length = max((len(_get_label(score)) for score in scores), default=0)
    width = _LABEL_LEFT + label_length * _CHARACTER_WIDTH + 8
    return create_element(
        "svg",
        [*_draw_axes(scale), *points],
        viewBox=f"0 0 {width:.0f} {scale.bottom + _AXIS_HEIGHT}",
        role="img",
        aria_label="Completeness against mean wait",
    )


def _spread_labels(y_values: list[float], scale: _Scale) -> list[float]:
    """Move the ascending `y_values` at least one line apart, within the plot."""
    spread: list[float] = []
    for index, y in enumerate(y_values):
        lowest = scale.bottom - _LINE_HEIGHT * (len(y_values) - 1 - index)
        spread.append(min(max(y, spread[-1] + _LINE_HEIGHT) if spread else y, lowest))
    return spread


def _get_mean_wait(score: Score) -> float:
    return max(score.total_wait_ms / score.runs, 1)


def _get_label(score: Score) -> str:
    name = score.name
    return name if len(name) <= _MAX_LABEL_LENGTH else f"…{name[1 - _MAX_LABEL_LENGTH :]}"


def _draw_axes(scale: _Scale) -> Iterator[Element]:
    for percent in range(0, 101, 25):
        y = scale.get_y(percent / 100)
        yield create_element("line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y)
        yield create_element("text.tick", f"{percent}%", x=_LEFT - 8, y=y + 4, text_anchor="end")
    for ms in (10**exponent for exponent in scale.exponents):
        x, text = scale.get_x(ms), f"{ms} ms" if ms < 1000 else f"{ms // 1000} s"
        yield create_element("line", x1=x, x2=x, y1=_TOP, y2=scale.bottom)
        yield create_element("text.tick", text, x=x, y=scale.bottom + 20, text_anchor="middle")
    caption = "Share of runs complete, against mean time waited. Top left is best."
    x, y = (_LEFT + _RIGHT) / 2, scale.bottom + _AXIS_HEIGHT - 4
    yield create_element("text.tick", caption, x=x, y=y, text_anchor="middle")


def _draw_point(score: Score, label_y: float, scale: _Scale) -> Element:
    x, y = scale.get_x(_get_mean_wait(score)), scale.get_y(score.complete / score.runs)
    parts = [
        create_element("title", score.name),
        create_element("line.leader", x1=x, y1=y, x2=_LABEL_LEFT - 4, y2=label_y),
        create_element("circle", cx=x, cy=y, r=4.5),
        create_element("text", _get_label(score), x=_LABEL_LEFT, y=label_y + 4),
    ]
    return create_element("g.model" if score.model_of else "g.heuristic", parts)
