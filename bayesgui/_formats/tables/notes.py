"""What the steps of a reading have to tell the user."""

from bayesgui._study.records import Unread


class ForTheRecord(str):
    """A note that asks nothing of its reader."""


class Notes(list[str]):
    """Sentences, and beside them each row or column that was left out."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: list[Unread] = []

    def leave_out(self, place: int, title: str, reason: str) -> None:
        self.skipped.append((int(place), title, reason))

    def leave_out_rows(self, places: list[int], row_word: str, reason: str) -> None:
        self.skipped += [(place, f"{row_word} {place}", reason) for place in places]
