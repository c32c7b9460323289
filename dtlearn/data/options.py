"""The choices that settle how a file is read, and how messages name them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dtlearn.tree import Tree


@dataclass(kw_only=True)
class Options:
    """The keyword options of `read_table`, which describes them."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    skip_rows: Collection[int] = ()
    sheet: str | int | None = None
    nominal: Collection[str] = ()
    numeric: Collection[str] = ()
    ignore: Collection[str] = ()
    missing: Collection[str] = ()
    not_missing: Collection[str] = ()
    day_first: bool | None = None
    merge_spellings: bool = True
    like: Any = None  # a Tree becomes a DataFrame

    def __post_init__(self) -> None:
        for name in ("nominal", "numeric", "ignore", "missing", "not_missing"):
            setattr(self, name, [str(each) for each in _several(getattr(self, name))])
        self.skip_rows = {int(row) for row in _several(self.skip_rows)}
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")
        if self.separator in ("tab", r"\t"):
            self.separator = "\t"
        if self.separator is not None and not _can_separate(self.separator):
            raise ValueError(f"The separator is one ASCII sign or 'tab', not {self.separator!r}.")
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise ValueError("The header is a row number, from 1, or 0 if no row holds names.")
        if both := set(self.nominal) & set(self.numeric):
            raise ValueError(f"Column {min(both)!r} cannot be both nominal and numeric.")
        if isinstance(self.like, Tree):
            self.like = empty_table(self.like)
        if self.like is not None and not isinstance(self.like, pd.DataFrame):
            raise TypeError(
                "like takes a tree, or a DataFrame such as the one that it was grown on."
            )


def option(name: str, value: object) -> str:
    """An option as a message shows it; the command line respells this form as a flag."""
    return f"`{name}={value!r}`"


def listed(items: Iterable[object], *, most: int = 8) -> str:
    """The first few items, quoted and on one line."""
    shown = [quoted(item) for item in items]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def quoted(item: object) -> str:
    """A user's value as a message shows it: short, and with no control characters."""
    return repr(item[:57] + "..." if isinstance(item, str) and len(item) > 60 else item)


def empty_table(tree: Tree) -> pd.DataFrame:
    """A table with no rows, and the columns and categories that `tree` was grown on."""
    dtypes = {"number": float, "date": "datetime64[us]"}
    return pd.DataFrame(
        {
            a.name: pd.Series(dtype=dtypes.get(a.kind) or pd.CategoricalDtype(list(a.values)))
            for a in (*tree.schema.attributes, tree.schema.target)
        }
    )


def _several(value: Any) -> list[Any]:
    if value is None:
        return []
    return [value] if isinstance(value, str | int | float) else list(value)


def _can_separate(sign: str) -> bool:
    return len(sign) == 1 and sign.isascii() and sign not in '"\r\n\0'
