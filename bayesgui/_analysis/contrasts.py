"""A paper's main table: each panel of markers in each contrast, as that study alone would give it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from bayesgui._assessing.panels import Panels, panels_of_contrast
from bayesgui._assessing.resampling import Refittable
from bayesgui._errors import InputError
from bayesgui._fitting.headline import fit_headline
from bayesgui._fitting.sample import Sample
from bayesgui._study.contrasts import classes_of, contrast_title, leads, side_name, study_of_contrast
from bayesgui._study.settings import Contrast
from bayesgui._study.study import Study


class ContrastResult(NamedTuple):
    contrast: Contrast
    title: str
    sides: tuple[str, ...]  # the names of the positive and the negative one; none if their classes are gone
    leads: bool
    panels: Panels


@dataclass(frozen=True, eq=False)
class Contrasts:
    results: tuple[ContrastResult, ...]
    is_complete: bool = False


def contrasts(study: Study) -> Iterator[Contrasts | None]:
    """The table, fuller with each panel."""
    if not study.settings.contrasts:
        raise InputError("No contrast has been chosen.")
    if study.settings.follow_up:
        raise InputError("Contrasts cannot yet be made with a follow-up time.")
    found = Contrasts(())
    for contrast in study.settings.contrasts:
        earlier = found.results
        result = ContrastResult(
            contrast, contrast_title(study, contrast), (), leads(study, contrast), Panels((), (), ())
        )
        try:
            result = result._replace(sides=tuple(side_name(study, each) for each in classes_of(study, contrast)))
            sample = Sample.of(study_of_contrast(study, contrast))
            name, fitted = fit_headline(sample)
            for panels in panels_of_contrast(Refittable.of(sample, name, fitted), name):
                yield (found := Contrasts((*earlier, result._replace(panels=panels)))) if panels else None
        except InputError as error:
            yield (found := Contrasts((*earlier, result._replace(panels=Panels((), (), (str(error),))))))
    yield replace(found, is_complete=True)
