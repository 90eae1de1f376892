from dkg_runtime.memory.masking import masked

from tests.support.vectors import cases_of, joined


@cases_of("masking")
def test_masking(case):
    assert masked(joined(case["text"]), case.get("secrets", [])) == joined(case["masked"])
