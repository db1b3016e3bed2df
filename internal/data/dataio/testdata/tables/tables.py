"""Writes Parquet files with pyarrow, and what pandas reads from a file as JSON.

python tables.py FOLDER ROWS     one table in many ways, and cells.json
python tables.py FILE            prints the cells of a file
"""

import json
import sys
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

PLAIN = {"use_dictionary": False}
SPLIT, DELTAS, PREFIXES = "BYTE_STREAM_SPLIT", "DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY"
ENCODINGS = {"x": SPLIT, "f": SPLIT, "half": SPLIT, "wide": DELTAS, "gaps": DELTAS}
ENCODINGS |= {"u32": DELTAS, "name": PREFIXES, "price": PREFIXES}
ENCODINGS |= {"code": "DELTA_LENGTH_BYTE_ARRAY"}
WAYS: dict[str, dict[str, Any]] = {
    "snappy": {},
    "plain": PLAIN | {"compression": "none", "use_deprecated_int96_timestamps": True},
    "zstd": {
        "compression": "zstd",
        "data_page_version": "2.0",
        "write_page_checksum": True,
    },
    "gzip": {"compression": "gzip", "store_decimal_as_integer": True},
    "lz4": {
        "compression": "lz4",
        "dictionary_pagesize_limit": 40,
        "write_batch_size": 8,
    },
    "deltas": PLAIN | {"compression": "none", "column_encoding": ENCODINGS},
}


def sample(rows: int) -> Any:
    rng, i = np.random.default_rng(1), np.arange(rows)
    frame = pd.DataFrame(
        {
            "x": np.where(i % 7 == 0, np.nan, rng.normal(size=rows)),
            "f": rng.normal(size=rows).astype("f4"),
            "half": (i / 8).astype("f2"),
            "wide": rng.integers(-(2**63), 2**63, rows),
            "gaps": pd.array([None if k % 3 else -k for k in i], "Int16"),
            "u32": rng.integers(0, 2**32, rows, "u4"),
            "u64": rng.integers(0, 2**64, rows, "u8"),
            "flag": pd.array(
                [None if k % 5 == 0 else k % 3 == 0 for k in i], "boolean"
            ),
            "kind": pd.Categorical.from_codes(2 - i % 4, ["a", "é", "c", "unused"]),
            "name": [None if k % 9 == 0 else f"run {k}" for k in i],
            "code": [f"{k % 8:0{1 + k % 3}}" for k in i],
            "price": [Decimal(int(k) * 37 - 500) / 100 for k in i],
            "when": pd.to_datetime((i - 3) * 43_200_500_000_000),
            "day": [date(1969 + k % 60, 1, 31) for k in i],
            "hour": [time(k % 24, 5) for k in i],
            "nothing": None,
        },
        index=i**2,
    )
    table = pa.Table.from_pandas(frame)
    nested = pa.array(
        [None if k % 2 else {"v": None if k % 4 else k} for k in i.tolist()]
    )
    return table.add_column(1, "list", pa.array([[1, 2]] * rows)).append_column(
        "s", nested
    )


def cell(value: Any) -> Any:
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return (
            f"{value:%Y-%m-%d %H:%M:%S.%f}".rstrip("0")
            .rstrip(".")
            .removesuffix(" 00:00:00")
        )
    return str(value) if isinstance(value, str | date | time) else float(value)


def cells(path: Path) -> str:
    frame = pd.read_parquet(path).drop(columns="list", errors="ignore")
    if "s" in frame and "nothing" in frame:
        frame["s.v"] = [record and record["v"] for record in frame.pop("s")]
    return json.dumps(
        [{"Name": k, "Cells": [cell(v) for v in frame[k]]} for k in frame]
    )


target = Path(sys.argv[1])
if len(sys.argv) == 2:
    print(cells(target))
else:
    rows = int(sys.argv[2])
    for way, options in WAYS.items():
        small = {
            "write_statistics": False,
            "store_schema": False,
            "data_page_size": 5000,
        }
        path = target / f"{way}.parquet"
        pq.write_table(
            sample(rows), path, row_group_size=rows * 3 // 4, **small, **options
        )
    pq.write_table(sample(rows), path := target / "pandas.parquet")
    (target / "cells.json").write_text(cells(path) + "\n")
