import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from softcrawl import InputError
from softcrawl._files.steps import parse_steps

VERBS = ["forward", "left", "slight-left"]
EXPECTED = [("forward", 3), ("slight-left", 1), ("wait", 1.5)]


@pytest.mark.parametrize(
    "text",
    [
        "forward 3, slight-left, wait 1.5",
        "Forward  3;SLIGHT_LEFT;wait 1,5,",
        "forward 3,slight-left 1,wait 1.5e0",
    ],
)
def test_lists(text):
    assert parse_steps(text, VERBS) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files(tmp_path, encoding):
    path = tmp_path / "steps.txt"
    path.write_bytes('# a plan\r\n"forward";3\r\n\r\nslight-left # x\r\nwait\t1,5'.encode(encoding))
    assert parse_steps(f"@{path}", VERBS) == EXPECTED


def test_a_mistake_in_a_file_names_its_line(tmp_path):
    (tmp_path / "steps.txt").write_text("forward\n\nlefft 2\n")
    with pytest.raises(InputError, match=r"steps\.txt, line 3: 'lefft'.*Did you mean 'left'"):
        parse_steps(f"@{tmp_path / 'steps.txt'}", VERBS)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("back", "Use one of: forward, left, slight-left, wait"),
        ("forward 0", "whole number"),
        ("forward 1.5", "whole number"),
        ("forward -2", "whole number"),
        ("forward 1e99", "10,000"),
        ("forward inf", "whole number"),
        ("wait nan", "seconds"),
        ("wait -1", "seconds"),
        ("wait 1,500", "could be 1500 or 1.5"),
        ("3 forward", "follows no step"),
        (" , ", "no step"),
        ("@nowhere.txt", "cannot be read"),
        ("left," * 10_001, "more than 10,000"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, said):
    with pytest.raises(InputError, match=said):
        parse_steps(text, VERBS)


@given(st.lists(st.sampled_from([*VERBS, "wait", *" ,;.\n#-0123e"]) | st.text(max_size=2)))
def test_any_text_is_refused_or_gives_sound_steps(pieces):
    with contextlib.suppress(InputError):
        for verb, amount in parse_steps(" " + "".join(pieces), VERBS):
            assert amount >= 0 if verb == "wait" else verb in VERBS and amount in range(1, 10_001)
