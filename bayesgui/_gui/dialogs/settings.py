"""The stopping criteria and the methods' settings. Each change applies at once, and can be undone."""

from functools import partial
from typing import Any, ClassVar, NamedTuple

from PySide6.QtWidgets import QDialog, QWidget

from bayesgui._errors import InputError
from bayesgui._gui.document import Document
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import button, checkbox, column, row
from bayesgui._presenting.terms import TERMS
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.settings import Settings, StoppingRule, with_stopping


class _Field(NamedTuple):
    title: str
    tip: str
    percent: bool = False
    blank: str = ""


class _SettingsDialog(QDialog):
    group: ClassVar[str]  # the field of `Settings` that holds most of these
    fields: ClassVar[dict[str, _Field]]

    def __init__(self, parent: QWidget, document: Document, title: str, *further: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._document, self.grid = document, NumberGrid(self._set, longest_title=40)
        buttons = row(button("Restore defaults", self._restore), None, button("Close", self.accept))
        self.setLayout(column(self.grid, *further, None, buttons, margin=10))
        self.setMinimumWidth(400)
        document.changed.connect(self._show)

    def _holder(self, key: str) -> Any:
        settings = self._document.study.settings
        return settings if key in Settings.__struct_fields__ else getattr(settings, self.group)

    def _keys(self) -> list[str]:
        return list(self.fields)

    def _show(self) -> None:
        values = {key: getattr(self._holder(key), key) for key in self._keys()}
        self.grid.show_rows(
            {
                key: Row(each.title, [100 * values[key] if each.percent else values[key]], each.tip, each.blank)
                for key, each in self.fields.items()
                if key in values
            }
        )

    def _set(self, key: str, place: int, value: Any) -> None:
        if key in self.fields and self.fields[key].percent:
            if not 0 < value <= 100:
                raise InputError("Give a percentage above 0, and at most 100.")
            value /= 100
        holder = self._holder(key)
        changes = {key: value} if isinstance(holder, Settings) else {self.group: changed(holder, **{key: value})}
        self._document.apply(f"change the {self.group}", edits.configure, **changes)

    def _restore(self) -> None:
        names = [self.group, *(key for key in self.fields if key in Settings.__struct_fields__)]
        self._document.apply("restore defaults", edits.configure, **{name: getattr(Settings(), name) for name in names})


class StoppingDialog(_SettingsDialog):
    group = "stopping"
    fields: ClassVar = {
        "rms": _Field("Most uncertainty, overall (%)", TERMS["rms"], True),
        "class_rms": _Field("Most uncertainty, each class (%)", TERMS["rms"], True),
        "error": _Field("Most error, overall (%)", TERMS["error"], True),
        "class_error": _Field("Most error, each class (%)", TERMS["error"], True),
        "batch": _Field("Batch size", "How many specimens you collect between looks."),
        "smallest": _Field("Smallest sample", "Never stop with fewer specimens than this."),
        "largest": _Field(
            "Largest sample", "The most that you can afford. Simulations use 160 if it is empty.", blank="no limit"
        ),
        "price": _Field("Price of a specimen", "For the cost of the forecast, in any currency.", blank="not given"),
    }

    def __init__(self, parent: QWidget, document: Document) -> None:
        prices = NumberGrid(self._set_price, longest_title=40)
        tip = "If not, specimens come as they have so far, and no class is advised."
        can_choose = checkbox("I can choose the class of the next specimens", partial(self._set, "can_choose", 0), tip)
        super().__init__(parent, document, "Limits, batches and prices", prices, can_choose)
        self.prices, self.can_choose = prices, can_choose
        self._show()

    def _keys(self) -> list[str]:
        """The fields to show. A goal takes the place of the four limits."""
        has_goal = bool(self._document.study.settings.stopping.goal)
        return [key for key, field in self.fields.items() if not (has_goal and field.percent)]

    def _show(self) -> None:
        super()._show()
        rule, names = self._document.study.settings.stopping, self._document.study.used_class_names
        self.prices.show_rows(
            {name: Row(f"Price of one '{name}'", [rule.prices.get(name)], blank="as above") for name in names}
        )
        self.can_choose.setChecked(rule.can_choose)

    def _set_price(self, name: str, place: int, price: float | None) -> None:
        rule = with_stopping(self._document.study.settings.stopping, {f"price.{name}": price}, [name])
        self._document.apply("change a price", edits.configure, stopping=rule)

    def _restore(self) -> None:
        rule = self._document.study.settings.stopping
        kept = changed(StoppingRule(), **rule.goal, certainty=rule.certainty, near_miss=rule.near_miss, plan=rule.plan)
        self._document.apply("restore defaults", edits.configure, stopping=kept)


class TuningDialog(_SettingsDialog):
    group = "tuning"
    fields: ClassVar = {
        "logistic_c": _Field("Logistic: C", "The larger, the weaker the penalty on its coefficients."),
        "svm_c": _Field("SVM: C", "The larger, the harder it tries to classify every specimen."),
        "neighbours": _Field("kNN: neighbours", "How many of the nearest specimens vote."),
        "tree_depth": _Field("Tree: depth", "How many thresholds it may apply in turn."),
        "folds": _Field("Cross-validation folds", "The number of parts that are held out in turn."),
        "validation_share": _Field("Validation split (%)", "The share of the specimens that is held out.", True),
        "bootstrap_samples": _Field("Bootstrap resamples", "More are steadier, and slower."),
        "paper_pairs": _Field(
            "Paper's sampler: pairs",
            "Use Dalton's own, much noisier, sampler with this many pairs for each class.",
            blank="off",
        ),
        "seed": _Field("Seed", "The same seed gives the same numbers."),
    }

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, document, "Settings of the methods")
        self.kernel = Choice("SVM kernel", lambda kernel: self._set("svm_kernel", 0, kernel))
        self._show()
        self.grid.append_row("SVM: boundary", self.kernel)

    def _show(self) -> None:
        super()._show()
        self.kernel.show_options(
            {"rbf": "Curved (RBF)", "linear": "Straight (linear)"}, self._holder("svm_kernel").svm_kernel
        )
