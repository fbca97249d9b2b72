"""Files that softcrawl writes for the user."""

import subprocess
import sys

from softcrawl._outputs import replacing


def test_a_link_stays_and_the_draft_lies_on_its_targets_disk(tmp_path):
    (tmp_path / "disk").mkdir()
    target, link = tmp_path / "disk/a.csv", tmp_path / "a.csv"
    target.write_text("old")
    link.symlink_to(target)
    with replacing(link) as file:
        file.write("new")
        assert (len(list(target.parent.iterdir())), target.read_text()) == (2, "old")
    assert (link.is_symlink(), target.read_text()) == (True, "new")
    assert list(target.parent.iterdir()) == [target]


def test_standard_output_may_be_a_file_that_is_being_added_to(tmp_path):
    script = """if True:
        from pathlib import Path
        from softcrawl._outputs import replacing
        with replacing(Path("/dev/stdout")) as file:
            file.write("table, ")
        print("result")
    """
    (tmp_path / "log").write_text("earlier, ")
    with open(tmp_path / "log", "a") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "earlier, table, result\n"
