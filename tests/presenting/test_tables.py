from datetime import date

import numpy as np
from making import gaussian_sample, results_of, study_of

from bayesgui._presenting.classifier_tables import parameter_table
from bayesgui._storing.migrations import Editions
from bayesgui._storing.old_locks import OldLock, with_old_lock
from bayesgui._study import edits


def test_parameters_in_the_thousands_can_be_told_apart():
    points, labels = gaussian_sample()
    points = 1000 * points - 50_000
    rows = parameter_table(results_of(edits.use_preset(study_of(points, labels), "flat"))).rows
    shown = [[float(each.replace(",", "")) for each in row[2].split(";")] for row in rows[:5] if ";" in row[2]]
    control = points[labels == 0]
    np.testing.assert_allclose(shown, [control.mean(axis=0), *np.cov(control.T) * 19], atol=0.5)


def test_the_note_on_an_improper_member_concerns_the_one_shown():
    points, labels = gaussian_sample()
    for stretch, improper in ((1, True), (1.8, False)):
        study = study_of(points * np.where(labels, stretch, 1)[:, None], labels)
        # The prior of an old lock has members of both kinds.
        old = OldLock(tuple(range(len(labels))), date(2026, 1, 1))
        results = results_of(with_old_lock(study, old, Editions(True, False, False)))
        table = parameter_table(results)
        degrees = next(float(row[1]) for row in table.rows if row[0].strip() == "κ")
        assert results.prior.improper_classes and ("proper prior" in table.note) == (degrees <= 1) == improper
