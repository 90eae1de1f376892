import json
import os
import random

import pytest
from dkg_fleet.capture.lines import LONGEST_LINE, backwards

from tests.modules.history.sessions import Session, history, info, stored
from tests.support.homes import write

pytestmark = pytest.mark.slow


def three_turns():
    return Session("s").turn("One").say("user", "Two").edit("/a.py").answer("Done.").turn("Three")


def with_line(number, change):
    """Line 4 is the result of the second turn's cell."""
    session = three_turns()
    session.lines[number] = change(session.lines[number])
    return session


def with_extra(number, line):
    session = three_turns()
    session.lines.insert(number, line)
    return session


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda: with_extra(8, '{"type": "message", "id": "x", "parentId": "s-7", "mess'), "1 x unfinished last line"),
        (lambda: with_extra(3, "not JSON\n[1]\n\n"), "2 x damaged line"),
        (lambda: with_extra(1, "[" * 200_000 + "\n"), "1 x damaged line"),
        (lambda: with_line(4, lambda line: json.dumps(line)[:90] + "\n"), "1 x damaged line"),
        (lambda: with_line(4, lambda line: "\0" * 100 + "\n"), "1 x damaged line"),
        (lambda: with_line(4, lambda line: ""), "1 x parentId that is lost"),
        (lambda: with_line(4, lambda line: line | {"parentId": "s-6"}), "circle"),
        (lambda: with_line(4, lambda line: line | {"parentId": line["id"]}), "circle"),
        (lambda: with_line(1, lambda line: line | {"parentId": "s-7"}), "circle"),
        (lambda: with_line(4, lambda line: line | {"parentId": ["s-3"]}), "1 x parentId"),
        (lambda: with_line(4, lambda line: line | {"type": "hologram"}), "1 x entry of an unknown type"),
        (lambda: with_extra(8, {"type": {}, "id": "x", "parentId": None}), "1 x entry of an unknown type"),
        (lambda: with_line(4, lambda line: line | {"image": "x" * LONGEST_LINE}), "1 x line of more than 8 MiB"),
    ],
)
def test_a_bad_line_spoils_only_itself(home, root, node, make, kind):
    make().save(root)
    listed, imported = info(home).succeeded(), history(home).succeeded()
    assert listed["transcripts"][0]["turns"] == 3
    assert [(turn.user, turn.assistant) for turn in node.turns] == [(one, "Done.") for one in ("One", "Two", "Three")]
    for result in (listed, imported):
        assert len(result["warnings"]) == 1
        assert kind in result.warnings


def test_a_line_that_is_too_long_still_leads_past_an_abandoned_branch(home, root):
    session = Session("s").turn("Kept").turn("Abandoned")
    session.leaf = "s-2"
    session.say("user", "x" * LONGEST_LINE).answer("What a picture.").save(root)
    assert info(home)["transcripts"][0]["turns"] == 1


def test_the_answer_to_a_lost_prompt_joins_no_other_turn(home, root, node):
    with_line(3, lambda line: "?\n").save(root)
    history(home).succeeded()
    assert [(turn.user, turn.assistant) for turn in node.turns] == [("One", "Done."), ("Three", "Done.")]


def test_bad_files_spoil_only_themselves_with_one_warning(home, root, node):
    Session("good").turn("Hello").save(root)
    Session("future", version=4).turn("Hello").save(root)
    Session("dateless", timestamp="soon").turn("Hello").save(root)
    write(root / "empty.jsonl", "")
    write(root / "binary.jsonl", bytes(range(256)))
    (root / "folder.jsonl").mkdir()
    (root / "dangling.jsonl").symlink_to("nowhere")
    os.mkfifo(root / "pipe.jsonl")
    listed, imported = info(home).succeeded(), history(home).succeeded()
    assert [one["id"] for one in listed["transcripts"]] == ["good"]
    assert stored(node) == [("good", "Hello")]
    for result in (listed, imported):
        assert len(result["warnings"]) == 1
        for name in ("future", "dateless", "empty", "binary", "folder", "dangling", "pipe"):
            assert f"{name}.jsonl" in result.warnings


def test_many_broken_links_are_each_bridged(home, root):
    session = Session("s")
    for number in range(3000):
        session.leaf = f"lost-{number}"
        session.turn("Hello")
    session.save(root)
    result = info(home)
    assert result["transcripts"][0]["turns"] == 3000
    assert "3000 x parentId" in result.warnings


@pytest.mark.parametrize(
    "resave",
    [
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: b"\xef\xbb\xbf" + content,
        lambda content: content.rstrip(),
        lambda content: b"\n" + content.replace(b"\n", b"\n\n"),
        lambda content: content.replace(b"Two", "T\u2028o".encode() + b"\xff"),
    ],
)
def test_a_file_that_an_editor_saved_reads_the_same(home, root, resave):
    path = three_turns().save(root)
    clean = info(home)
    path.write_bytes(resave(path.read_bytes()))
    result = info(home)
    assert (result["transcripts"], result.warnings) == (clean["transcripts"], "")


def test_no_value_of_the_wrong_shape_stops_a_run(home, root, node):
    def places(value):
        for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
            yield value, key
            yield from places(value[key])

    chance = random.Random(7)
    for number in range(150):
        session = Session(f"s{number}", day=-number, parentSession="gone.jsonl").turn("One").task("Two").edit("/a.py")
        session.add("custom", customType="dkg.turn-id", data={"promptId": "p", "turnId": "t"}).turn("Three")
        for holder, key in chance.sample([place for line in session.lines for place in places(line)], 4):
            holder[key] = chance.choice([None, True, -1, 1e300, "", "\ud83d", [], [None], {}, {"type": []}])
        session.save(root, f"s{number}")
    assert len(info(home, search="one three", include_text=True).succeeded()["transcripts"]) > 75
    assert history(home).succeeded()["imported"] > 75


def test_lines_are_the_same_backwards_whatever_their_lengths(tmp_path):
    chance = random.Random(7)
    for _ in range(60):
        lengths = chance.choices([0, 1, 30_000, 65_534, 65_535, 65_536, 131_071, 200_000], k=5)
        content = b"\n".join(b"x" * length for length in lengths)
        with write(tmp_path / "lines", b"header\n" + content).open("rb") as stream:
            found = list(backwards(stream.fileno(), 7, 7 + len(content)))[::-1]
        assert [line for _, line in found] == content.splitlines(keepends=True)
        assert all(content.startswith(line, offset - 7) for offset, line in found)


def test_too_much_text_is_refused(home, root):
    Session("s").turn("." * 6_000_000, "." * 6_000_000).turn("." * 6_000_000).save(root)
    assert "limit of 16 MiB" in info(home, include_text=True)["msg"]
