"""Recall is written twice, in Python and in TypeScript, and both must give the same."""

import pytest
from dkg_tools import words

from tests.support.homes import ROOT, read_json
from tests.support.tools import store_quads, store_turn, upstream_fact

CASES = read_json(ROOT / "tests" / "vectors" / "recall.json")["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_both_recalls_pass_the_vectors(dkg, node, case):
    for text in case.get("facts", []):
        dkg.memory("add", text)
    for text in case.get("upstream", []):
        store_quads(node, [upstream_fact("memory", text)])
    for text in case.get("removed", []):
        dkg.memory("remove", text)
    for turn in case.get("turns", []):
        store_turn(node, **turn)

    prompts = [ask["prompt"] for ask in case["asks"]]
    recalled = [dkg.recall(prompt) for prompt in prompts]
    assert [answer["items"] for answer in dkg.recall_in_typescript(prompts)] == recalled
    undated = [[{key: item[key] for key in item.keys() - {"date"}} for item in items] for items in recalled]
    assert undated == [ask["expect"] for ask in case["asks"]]


def test_both_know_the_same_words():
    twin = (ROOT / "extension" / "prime" / "memory" / "words.ts").read_text()
    assert f"STOP_WORDS = `{words.STOP_WORDS}`" in twin
    assert f"RELATED_WORDS = `{words.RELATED_WORDS}`" in twin
