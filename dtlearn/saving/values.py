"""Column labels, nominal values and classes, to JSON and back as the same type."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from dtlearn.columns import plain
from dtlearn.saving.fields import Field

UNITS = ("s", "ms", "us", "ns")
MICROSECOND = datetime.timedelta(microseconds=1)
SPECIAL = {"nan": np.nan, "inf": math.inf, "-inf": -math.inf, "<NA>": pd.NA, "NaT": pd.NaT}


def written_value(value: Any) -> Any:
    """JSON's own form of a value or, where it has none, an object that names the type."""
    kind = type(value)  # not isinstance: a subclass, such as an enum, would come back changed
    if value is None or kind in (str, bool, int) or (kind is float and math.isfinite(value)):
        return value
    if kind is float or value is pd.NA or value is pd.NaT:
        return {"type": "special", "value": str(value)}
    if kind not in WRITERS:
        raise ValueError(
            f"The tree cannot be saved: {value!r} is of the type {kind.__name__}, which the "
            "format lacks. Turn such values and column labels into text before fitting."
        )
    return WRITERS[kind](value)


def read_value(field: Field) -> Any:
    """The value that `written_value` stands for."""
    if not isinstance(field.value, dict):
        field.require(not isinstance(field.value, list), "a single value")
        return field.value
    kind = field["type"].one_of(READERS)
    try:
        value = READERS[kind](field)
        hash(value), str(value)  # a tree needs both
    except (ValueError, TypeError, LookupError, ArithmeticError, OSError, NotImplementedError):
        field.refuse(f"a valid {kind}")
    return value


def written_moment(moment: pd.Timestamp) -> dict[str, Any]:
    """The time in UTC, with the zone's name or, for lack of one, its offset in seconds."""
    offset = moment.utcoffset()
    zone = getattr(moment.tz, "key", None) or getattr(moment.tz, "zone", None)
    return {
        "value": (moment if offset is None else moment.tz_convert(None)).isoformat(),
        "unit": moment.unit,
        "zone": None if offset is None else zone or int(offset.total_seconds()),
    }


def read_unit(field: Field) -> Any:
    return field["unit"].one_of(UNITS)


def read_moment(field: Field) -> pd.Timestamp:
    moment = pd.Timestamp(np.datetime64(field["value"].of(str), read_unit(field)))
    if (zone := field.optional("zone")) is None:
        return moment
    if isinstance(zone.value, str):
        return moment.tz_localize("UTC").tz_convert(ZoneInfo(zone.value))
    offset = datetime.timedelta(seconds=zone.of(int))
    return moment.tz_localize("UTC").tz_convert(datetime.timezone(offset))


WRITERS: dict[type, Callable[[Any], dict[str, Any]]] = {
    tuple: lambda v: {"type": "tuple", "value": [*map(written_value, v)]},
    bytes: lambda v: {"type": "bytes", "value": v.hex()},
    Decimal: lambda v: {"type": "decimal", "value": str(v)},
    datetime.date: lambda v: {"type": "date", "value": v.isoformat()},
    datetime.time: lambda v: {"type": "time", "value": v.isoformat()},
    datetime.datetime: lambda v: {"type": "datetime", **written_moment(pd.Timestamp(v))},
    datetime.timedelta: lambda v: {"type": "microseconds", "value": v // MICROSECOND},
    pd.Timestamp: lambda v: {"type": "timestamp", **written_moment(v)},
    pd.Timedelta: lambda v: {"type": "timedelta", "value": int(v.asm8.view("i8")), "unit": v.unit},
    pd.Period: lambda v: {"type": "period", "value": v.ordinal, "frequency": v.freqstr},
    pd.Interval: lambda v: {
        "type": "interval",
        "value": [written_value(plain(end)) for end in (v.left, v.right)],
        "closed": v.closed,
    },
}

READERS: dict[str, Callable[[Field], Any]] = {
    "special": lambda f: SPECIAL[f["value"].of(str)],
    "tuple": lambda f: tuple(map(read_value, f["value"].items())),
    "bytes": lambda f: bytes.fromhex(f["value"].of(str)),
    "decimal": lambda f: Decimal(f["value"].of(str)),
    "date": lambda f: datetime.date.fromisoformat(f["value"].of(str)),
    "time": lambda f: datetime.time.fromisoformat(f["value"].of(str)),
    "datetime": lambda f: read_moment(f).to_pydatetime(warn=False),
    "microseconds": lambda f: f["value"].of(int) * MICROSECOND,
    "timestamp": read_moment,
    "timedelta": lambda f: pd.Timedelta(np.timedelta64(f["value"].of(int), read_unit(f))),
    "period": lambda f: pd.Period(ordinal=f["value"].of(int), freq=f["frequency"].of(str)),
    "interval": lambda f: pd.Interval(*map(read_value, f["value"].items(2)), f["closed"].of(str)),
}
