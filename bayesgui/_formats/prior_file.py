"""A prior as a JSON file."""

import json
from pathlib import Path

from bayesgui._errors import InputError, located
from bayesgui._formats.files import read_bytes, write_atomically
from bayesgui._study.prior import PriorSpec, parse_prior


def load_prior(path: Path) -> PriorSpec:
    content = read_bytes(path)
    try:
        return parse_prior(json.loads(content))
    except InputError as error:
        raise located(path, error) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def save_prior(prior: PriorSpec, path: Path) -> None:
    write_atomically(path, json.dumps(prior.to_dict(), indent=2, ensure_ascii=False).encode() + b"\n")
