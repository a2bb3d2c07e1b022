"""The centres of a stated prior, which can be dragged."""

from collections.abc import Sequence

import numpy as np

from bayesgui._fitting.prior_editing import centres
from bayesgui._presenting.charts.marks import Points
from bayesgui._presenting.charts.view import View
from bayesgui._study.prior import StatedPrior
from bayesgui._study.study import Study


def prior_handles(study: Study, view: View, features: Sequence[int]) -> dict[str, Points]:
    """By class name. In a strip they stand on the zero line."""
    if (
        not isinstance(study.settings.prior, StatedPrior)
        or "prior" in view.hidden
        or not set(view.features) <= set(features)
    ):
        return {}
    handles: dict[str, Points] = {}
    for name, centre in centres(study, features).items():
        x, y = np.append(centre[[features.index(each) for each in view.features]], 0)[:2, None]
        colour = study.classes[study.class_names.index(name)].colour
        handles[name] = Points(x, y, colour, "plus", 17, False, "" if handles else "Prior's centre (drag it)")
    return handles
