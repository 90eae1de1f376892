import pytest
from dkg_fleet.capture.masking import MASK, masked
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.credentials import HARMLESS, SECRETS, filled
from tests.support.vectors import cases_of, joined

SHAPES = [shape for kind in SECRETS.values() for shape in kind]


@cases_of("masking")
def test_masking(case):
    assert masked(joined(case["text"]), case.get("secrets", [])) == joined(case["masked"])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_secret_goes_and_the_lines_around_it_stay(shape):
    text, secrets = filled(shape)
    result = masked(f"It fails here:\n{text}\nWhy is that?", [])
    assert [secret for secret in secrets if secret in result] == []
    assert result.startswith("It fails here:\n")
    assert result.endswith("\nWhy is that?")


@pytest.mark.parametrize("shape", HARMLESS)
def test_what_is_no_secret_stays(shape):
    text = filled(shape)[0]
    assert masked(text, []) == text


@pytest.mark.parametrize(
    "template",
    [
        "**Password:** %s",
        "run --password %s --verbose",
        "DB_PASSWORD=%s npm run dev",
        "I set DB_PASSWORD=%s but it fails",
        '#define WIFI_PASS "%s" // upstairs',
        "curl -u name:%s https://example.org",
        "Server=db;Password=%s;Encrypt=true",
        '{"password": "%s", "port": 1}',
        "<password>%s</password>",
        "['mysql', '-uroot', '-p%s', 'shop']",
    ],
)
@pytest.mark.parametrize("password", ["x", "ab", "swordfish", "a,b#c!9"])
def test_only_the_value_goes(template, password):
    assert masked(template % password, []) == template % MASK


def test_a_known_secret_goes_whole_although_another_is_part_of_it():
    assert masked("a plain-words-only b", iter(["plain-words", "plain-words-only"])) == f"a {MASK} b"


@pytest.mark.parametrize("stray", ["", "ab", "about", "8080", "        ", MASK])
def test_a_known_secret_that_is_too_short_damages_nothing(stray):
    text = f"a table about port 8080,        {MASK}"
    assert masked(text, [stray]) == text


def test_a_text_that_uncovers_secret_after_secret_is_masked_whole():
    assert masked(("AKIA" + "A" * 16) * 50 + " end", []) == MASK


PIECES = [filled(shape)[0] for shape in SHAPES + HARMLESS] + [MASK, "password", *" \n=:\"'\\<>@-\ud83d\u0130"]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8))
def test_masking_again_changes_nothing(pieces):
    once = masked("".join(pieces), ["hunter-two"])
    assert masked(once, ["hunter-two"]) == once
