"""The classifiers that were tried on the same validation specimens. The best of several is flattered by them."""

import hashlib
from collections.abc import Sequence

import msgspec

from bayesgui._study import edits
from bayesgui._study.study import Study


def with_try_counted(before: Study, after: Study) -> Study:
    """`after`, remembering each classifier that the validation specimens of `before` have tested."""
    tried = [*before.tried, *after.tried]
    is_tested_again = before.is_imported and _validation_of(before) == _validation_of(after) != ""
    if is_tested_again and _digest(before) != _digest(after):
        tried += [_digest(before), *(_digest(before, panel.features) for panel in before.settings.panels)]
    return edits.record(after, tried=tuple(sorted(set(tried))))


def classifiers_tried(study: Study) -> int:
    """How many classifiers the present validation specimens have tested, this one included."""
    return len({_digest(study), *(digest for digest in study.tried if digest.startswith(_validation_of(study)))})


def _validation_of(study: Study) -> str:
    """A digest of what sets specimens aside. Those added after a lock can only ever test one classifier."""
    test_file, condition = study.test_file and study.test_file.source.checksum, study.settings.validate_on
    return _hashed(test_file, condition) if test_file or condition else ""


def _digest(study: Study, features: Sequence[int] = ()) -> str:
    settings, preparation = study.settings, study.preparation
    chosen = sorted(features or study.used_features)
    columns = [(study.features[at].scale, preparation.formulas.get(at, at)) for at in chosen]
    method = settings.prior, settings.leading, settings.tuning, settings.cut_off, settings.costs, study.has_pilot
    return _validation_of(study) + _hashed(columns, study.selection.select_top, preparation.normalisation, method)


def _hashed(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:8]
