from tests.support.tools import store_quads, store_turn, upstream_fact
from tests.support.vectors import cases_of


@cases_of("recall")
def test_what_is_recalled(dkg, node, case):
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
    undated = [[{key: item[key] for key in item.keys() - {"date"}} for item in items] for items in recalled]
    assert undated == [ask["expect"] for ask in case["asks"]]
