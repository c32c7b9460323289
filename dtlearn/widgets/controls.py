"""The controls that go above a widget's picture, sized so that two fit on a line."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import ipywidgets as ipw
import numpy as np
import traitlets

from dtlearn.charts.layout import WIDTH

MOST_NOTCHES = 10_000
Changes = Mapping[str, Any] | None  # new values, by the name of the control
Options = Iterable[Any] | Mapping[str, Any]  # values, or values by the label to show


def labelled(label: str, width: int | None = WIDTH // 2 - 10) -> dict[str, Any]:
    """The arguments that give a control its whole label and its width (None: as it needs)."""
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": f"{width}px" if width else "auto", "margin": "2px 10px 2px 0"},
    }


class Slider(ipw.Box):
    """A slider whose value may lie between two notches, when code and not the reader sets it.

    A browser rounds a FloatSlider's value and reports that as a move, so two linked ones chase
    each other for ever. This one tells the browser only the number of the nearest notch.
    """

    value = traitlets.Any()

    def __init__(self, label: str, value: float, low: float, high: float, step: float) -> None:
        self.track = ipw.SelectionSlider(options=[""], **labelled(label))
        super().__init__([self.track])
        self.description = label
        self.set_range(low, high, step=step, value=value)
        self.track.observe(self._follow_handle, "index")

    def set_range(self, low: float, high: float, *, step: float, value: float) -> None:
        """Give the slider new notches, as when another control picks a new column."""
        if not (step > 0 and 0 <= (high - low) / step <= MOST_NOTCHES):
            raise ValueError(f"a slider cannot go from {low} to {high} in steps of {step}")
        digits = max(decimals(low), decimals(step))
        exact = [round(low + i * step, digits) for i in range(int((high - low) / step + 1e-6) + 1)]
        self.notches = exact if digits else [int(notch) for notch in exact]
        with self.hold_trait_notifications(), self.track.hold_sync():
            self.track.options = [f"{notch:z.{digits}f}" for notch in self.notches]
            self.value = value
        self._move_handle()

    @traitlets.validate("value")
    def _within_range(self, proposal: Mapping[str, float]) -> float:
        return min(max(proposal["value"], self.notches[0]), self.notches[-1])

    def _nearest_notch(self) -> int:
        return int(np.argmin(np.abs(np.subtract(self.notches, self.value))))

    @traitlets.observe("value")
    def _move_handle(self, _change: object = None) -> None:
        self.track.index = self._nearest_notch()

    def _follow_handle(self, _change: object) -> None:
        if self.track.index != self._nearest_notch():
            self.value = self.notches[self.track.index]


def decimals(number: float) -> int:
    """How many digits number has after the point."""
    return max(0, -int(Decimal(f"{number:.12g}").as_tuple().exponent))


def slider(label: str, value: float, low: float, high: float, *, step: float = 1) -> Slider:
    """A slider from low to high. Its notches are whole numbers if low and step are."""
    return Slider(label, value, low, high, step)


def choice(
    label: str, options: Options, value: Any, kind: type[ipw.ValueWidget], **looks: Any
) -> ipw.ValueWidget:
    """A control of the given kind that holds one of options: value, or else the first."""
    pairs = list(options.items()) if isinstance(options, Mapping) else list(options)
    start = {} if value is None else {"value": value}
    try:
        return kind(options=pairs, **start, **looks)
    except traitlets.TraitError as error:
        raise ValueError(f"{label} cannot be {value!r}: it is not one of the options") from error


def option_slider(label: str, options: Options, value: Any = None) -> ipw.SelectionSlider:
    """A slider over listed values, such as 1, 2, 5, 10 or the alphas of a pruning sequence."""
    return choice(label, options, value, ipw.SelectionSlider, **labelled(label))


def dropdown(label: str, options: Options, value: Any = None) -> ipw.Dropdown:
    """A menu of options. Four fit on a line if their words are short."""
    return choice(label, options, value, ipw.Dropdown, **labelled(label, None))


def toggles(label: str, options: Options, value: Any = None) -> ipw.ToggleButtons:
    """A row of buttons, one for each of a few options."""
    looks = labelled(label, None)
    looks["style"]["button_width"] = "auto"
    looks["layout"] |= {"display": "flex", "align_items": "center"}
    return choice(label, options, value, ipw.ToggleButtons, **looks)


def checkbox(label: str, value: bool = False) -> ipw.Checkbox:
    """A box to tick."""
    return ipw.Checkbox(value=value, indent=False, **labelled(label, None))


def button(label: str) -> ipw.Button:
    """A button. The frame's `on_change` says what it does."""
    return ipw.Button(description=label, layout=labelled(label, None)["layout"])


class State(traitlets.HasTraits):
    """A control with nothing to see: it remembers a value, such as the node last clicked."""

    value = traitlets.Any()

    def __init__(self, value: Any = None) -> None:
        super().__init__(value=value)


class Stepper(ipw.HBox):
    """Back and Forward buttons with a slider, for the steps 0 to last."""

    value = traitlets.Int()

    def __init__(self, label: str, last: int, value: int = 0) -> None:
        self.slider = ipw.IntSlider(value=value, min=0, max=last, **labelled(label))
        self.back, self.forward = button("◀ Back"), button("Forward ▶")
        super().__init__([self.back, self.forward, self.slider])
        self.description = label
        traitlets.link((self.slider, "value"), (self, "value"))
        self.back.on_click(partial(self._move, -1))
        self.forward.on_click(partial(self._move, +1))

    @traitlets.validate("value")
    def _within_range(self, proposal: Mapping[str, int]) -> int:
        return min(max(proposal["value"], 0), self.last)

    @property
    def last(self) -> int:
        """The number of the last step. Set it when another control changes how many there are."""
        return self.slider.max

    @last.setter
    def last(self, last: int) -> None:
        self.slider.max = last

    def _move(self, steps: int, _button: ipw.Button) -> None:
        self.value += steps


def linked(
    first: str, second: str, to_second: Callable[[Any], Any], to_first: Callable[[Any], Any]
) -> dict[str, Callable[[Any], Changes]]:
    """The `on_change` entries that make the controls named first and second follow each other."""
    return {
        first: lambda value: {second: to_second(value)},
        second: lambda value: {first: to_first(value)},
    }


def setting_of(control: Any) -> str:
    """A control's label and value in words, or nothing for one that shows no value."""
    if isinstance(control, ipw.Checkbox):
        value = "yes" if control.value else "no"
    elif isinstance(control, Slider):
        value = control.track.label
    elif isinstance(control, Stepper):
        value = f"{control.value} of {control.last}"
    elif control.has_trait("label"):
        value = control.label
    else:
        return ""
    return f"{control.description}: {value}" if control.description else value
