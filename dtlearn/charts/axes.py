"""The frame of a chart: title, legend, grid, ticks and the axes' labels."""

from dtlearn.charts import panels
from dtlearn.charts.layout import TYPE, placed, size_of
from dtlearn.charts.panels import LINE, Keys, shortened
from dtlearn.charts.scales import Extent, Scale, Ticks, limits, tick_labels
from dtlearn.drawing import markup
from dtlearn.drawing.palette import EDGE, GRID, MUTED

RIGHT_MARGIN = 18


class Axes:
    """An empty chart. `x(value)` and `y(value)` give the pixel of a value.

    x and y are each a (low, high) tuple, or a list of names that then stand at 0, 1, 2, ...
    Ticks are round numbers, unless given as values or as {value: label}; [] gives none.
    """

    def __init__(
        self,
        width: float,
        height: float,
        *,
        x: Extent,
        y: Extent,
        x_label: str = "",
        y_label: str = "",
        title: str = "",
        legend: Keys | None = None,
        x_ticks: Ticks | None = None,
        y_ticks: Ticks | None = None,
        log_x: bool = False,
        log_y: bool = False,
        grid: bool = True,
    ) -> None:
        self.width, self.height = width, height
        y_labels = tick_labels(y, y_ticks, max(2, int(height / 50)), log_y)
        widest = max((markup.text_width(label, TYPE) for label in y_labels.values()), default=0)
        # A least margin keeps the plot still when the labels gain a digit.
        tick_room = min(max(widest, 30), width / 3)
        left = 12 + tick_room + LINE * bool(y_label)
        right = width - RIGHT_MARGIN

        self.frame: list[str] = []
        top = self._add_heading(title, legend, left) + 10
        x_labels = tick_labels(x, x_ticks, max(2, int((right - left) / 60)), log_x)
        bottom = height - 6 - LINE * (bool(x_labels) + bool(x_label))
        self.x = Scale(*limits(x, log_x), left, right, log_x)
        low, high = limits(y, log_y)
        if isinstance(y, list):  # names read from the top down
            low, high = high, low
        self.y = Scale(low, high, bottom, top, log_y)

        named = isinstance(x, list)
        self._add_x_ticks(x_labels, (right - left) / len(x) - 4 if named and x else width)
        self._add_y_ticks(y_labels, tick_room)
        if grid:
            self._add_grid({} if named else x_labels, {} if isinstance(y, list) else y_labels)
        self._add_labels(x_label, y_label)

    def _add_heading(self, title: str, legend: Keys | None, left: float) -> float:
        """Draw the title and the legend, and return the height that they take."""
        top = 0.0
        if title:
            words = shortened(title, self.width - 8, TYPE + 1, bold=True)
            x = min(left, self.width - 4 - markup.text_width(words, TYPE + 1, True))
            self.frame.append(markup.text(x, 18, words, size=TYPE + 1, bold=True))
            top += 24
        if legend:
            keys = panels.legend(legend, self.width - left)
            self.frame.append(placed(keys, left - 4, top))
            top += size_of(keys)[1]
        return top

    def _add_x_ticks(self, labels: dict[float, str], room: float) -> None:
        """Draw the x axis. A label that would touch the one before it is left out."""
        y, free_from = self.y.start, 0.0
        self.frame.append(markup.rect(self.x.start, y, self.x.end - self.x.start, 1, EDGE))
        for value, label in sorted(labels.items()):
            words = shortened(label, room)
            half = markup.text_width(words, TYPE) / 2
            x = min(max(self.x(value), half), self.width - half)
            self.frame.append(markup.rect(self.x(value) - 0.5, y, 1, 5, EDGE))
            if x - half >= free_from:
                text = markup.text(x, y + 19, words, size=TYPE, anchor="middle", fill=MUTED)
                self.frame.append(text)
                free_from = x + half + 3

    def _add_y_ticks(self, labels: dict[float, str], room: float) -> None:
        x = self.x.start
        if labels:
            self.frame.append(markup.rect(x - 1, self.y.end, 1, self.y.start - self.y.end, EDGE))
        for value, label in labels.items():
            y, words = self.y(value) + 4.5, shortened(label, room)
            self.frame.append(markup.text(x - 7, y, words, size=TYPE, anchor="end", fill=MUTED))

    def _add_grid(self, x_labels: dict[float, str], y_labels: dict[float, str]) -> None:
        x, y = self.x, self.y
        lines = [markup.rect(x(at) - 0.5, y.end, 1, y.start - y.end, GRID) for at in x_labels]
        lines += [markup.rect(x.start, y(at) - 0.5, x.end - x.start, 1, GRID) for at in y_labels]
        self.frame[:0] = lines

    def _add_labels(self, x_label: str, y_label: str) -> None:
        x, y = (self.x.start + self.x.end) / 2, (self.y.start + self.y.end) / 2
        if x_label:
            words = shortened(x_label, 2 * (self.width - x))
            self.frame.append(markup.text(x, self.height - 6, words, size=TYPE, anchor="middle"))
        if y_label:
            words = shortened(y_label, 2 * min(y, self.height - y))
            text = markup.text(-y, 15, words, size=TYPE, anchor="middle")
            self.frame.append(markup.element("g", text, transform="rotate(-90)"))
