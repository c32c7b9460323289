"""Trees that Weka 3.6.14, rpart 4.1.19 and scikit-learn grew on the bundled sets.

Each file in cases/ lists one set's cases: the tool's options, the order of values and classes
that it used, its printout, and its answer for each training row.
"""

import json
from pathlib import Path

import pandas as pd
import pytest

import dtlearn as dt

CASES = [
    case
    for path in sorted((Path(__file__).parent / "cases").glob("*.json"))
    for case in json.loads(path.read_text(encoding="utf-8"))
]


def cases(tool, keep=lambda case: True):
    chosen = [case for case in CASES if case["tool"] == tool and keep(case)]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def table_of(case):
    data = dt.load(case["data"].removesuffix(".csv"))[[*case["features"], case["target"]]]
    orders = case["values"] | ({case["target"]: case["classes"]} if case["classes"] else {})
    for name, values in orders.items():
        data[name] = pd.Categorical(data[name].astype(object), values)
    return data


def answers(case, key):
    return [case["train"]["answers"][i][key] for i in case["train"]["rows"]]
