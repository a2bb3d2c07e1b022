import os
import sys
import time

import pytest

from bayesgui._errors import InputError
from bayesgui._formats.files import write_atomically


def test_a_draft_that_a_killed_save_left_is_cleared_by_a_later_one(tmp_path):
    old, fresh, foreign = (tmp_path / name for name in (".0123456789ab.part", ".ba9876543210.part", ".film.part"))
    for path in (old, fresh, foreign):
        path.write_bytes(b"half")
    for path in (old, foreign):
        os.utime(path, (time.time() - 3600,) * 2)
    write_atomically(tmp_path / "study.bayes", b"whole")
    assert {path.name for path in tmp_path.iterdir()} == {fresh.name, foreign.name, "study.bayes"}


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_a_loop_of_links_is_refused_and_left_as_it_was(tmp_path):
    (tmp_path / "a.bayes").symlink_to("b.bayes")
    (tmp_path / "b.bayes").symlink_to("a.bayes")
    with pytest.raises(InputError, match="could not be written"):
        write_atomically(tmp_path / "a.bayes", b"whole")
    assert all(path.is_symlink() for path in tmp_path.iterdir())
