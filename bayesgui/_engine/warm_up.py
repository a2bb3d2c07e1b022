"""Load, ahead of need, the libraries that an analysis imports on first use."""

from importlib import import_module


def warm_up() -> None:
    for name in (
        "scipy.stats",
        "sklearn.discriminant_analysis",
        "sklearn.model_selection",
        "bayesgui._presenting.charts.scene",
    ):
        import_module(name)
