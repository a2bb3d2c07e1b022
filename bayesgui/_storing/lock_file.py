"""A lock within a study's file: its arrays as lists, and a checksum, since a changed digit would pass for a number."""

import hashlib
import json
from typing import Any

import msgspec
import numpy as np

from bayesgui._preparing.inputs import prepared_values
from bayesgui._study.lock import Lock
from bayesgui._study.study import Study


def encode_lock(lock: Lock) -> bytes:
    fields = msgspec.json.decode(msgspec.json.encode(lock, enc_hook=lambda array: array.tolist()))
    return msgspec.json.encode({"checksum": _checksum(fields), **fields})


def decode_lock(content: bytes, study: Study) -> Lock:
    """The lock of `study`. Whatever this raises means that the lock is damaged."""
    fields = msgspec.json.decode(content, type=dict[str, Any])
    if fields.pop("checksum", None) != _checksum(fields):
        raise ValueError("it is not as it was saved")
    lock = msgspec.convert(fields, Lock, dec_hook=_array, str_keys=True)
    if (locked := lock.classifier) is None or not np.isin(locked.trained_on, study.specimens.keys).all():
        raise ValueError("it was fitted to specimens that the study lacks")
    if lacking := {column.name for column in locked.predictor.inputs.columns} - set(study.feature_names):
        raise ValueError(f"it needs the column '{min(lacking)}', which the study lacks")
    points = prepared_values(locked.predictor.inputs, study)[study.specimens.having(locked.trained_on[:1])]
    if not np.isfinite(locked.predictor.rule.predict(points).probabilities).all():
        raise ValueError("it gives no probability to a specimen that it was fitted to")
    return lock


def _checksum(fields: dict[str, Any]) -> str:
    """Of the values and not of their layout, so that an editor may indent the file."""
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def _array(_: type, values: Any) -> np.ndarray:
    array = np.array(values)
    return array if array.dtype.kind in "if" else array.astype(float)  # NaN is stored as null
