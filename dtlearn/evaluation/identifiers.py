"""Spotting columns, such as a customer's number, from which a tree can learn nothing."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|key|index))\.?$|[a-z](Id|ID)$|^(?i:id)[\W_]|^#$")


def id_like_columns(data: pd.DataFrame, target: Hashable) -> list[Hashable]:
    """The attributes that name the rows and do not describe them."""
    return [name for name, values in data.items() if name != target and _is_id(values.dropna())]


def _is_id(values: pd.Series) -> bool:
    """Words that hardly ever repeat; or whole numbers that count rows, or are named as an ID."""
    if len(values) < 5 or values.dtype.kind in "Mmb":
        return False
    if values.dtype.kind not in "iuf":
        return values.nunique() >= 0.9 * len(values)
    if not values.is_unique or not (values % 1 == 0).all():
        return False
    return np.ptp(values.to_numpy()) == len(values) - 1 or bool(ID_NAME.search(str(values.name)))
