"""The modules bring their own parsers, which must read a file as Hermes' own do."""

import io
import sys

import pytest
import yaml
from dotenv.parser import parse_stream
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._agents.hermes.env import EnvFile
from plugins.module_utils._setup.json_splice import DocumentError
from plugins.module_utils._setup.yaml_document import MalformedError, YamlDocument

PIECES = [*"AB==''\"\"\\#  \t\n\n\rn$é\x0b\x85\xa0", "\r\n", "export ", " #", "A=", "\nB="]


@settings(max_examples=1500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=24).map("".join))
def test_env_is_read_as_python_dotenv_reads_it(text):
    bindings = parse_stream(io.StringIO(text, newline=""))
    env = EnvFile.parse(text.encode())
    assert [line[:2] for line in env.lines if line.name] == [(one.key, one.value or "") for one in bindings if one.key]
    assert env.content == text.encode()


@pytest.mark.parametrize("form", ["A=x{}y", "A={}y", "A{}y", 'A="x{}', "export{}=", "A=x{}'"])
@pytest.mark.parametrize("filler", [" ", " #", "\\"])
def test_a_line_of_a_megabyte_is_read_and_edited(form, filler):
    """In quadratic time, each of these would take hours."""
    env = EnvFile.parse(form.format(filler * (2**20 // len(filler))).encode())
    assert env.assigned("A", "new").values["A"] == "new"


@pytest.mark.parametrize(
    "text",
    [
        "a:\tb\n",
        "a: b\t# c\nd: 'e'\t\n",
        "a: b\tc \t d\n",
        "a: b\n  \t\nc: d\n",
        '{\n\t"a": [1,\t2]\n}\n',
        "a: [http://h/p?q=1, b?]\n",
        "base: &base {a: 1}\nb:\n  <<: *base\n  c: 2026-01-02\n",
    ],
)
def test_yaml_is_read_as_libyaml_reads_it(text):
    assert YamlDocument.parse(text.encode()).value == yaml.load(text, yaml.CSafeLoader)


@pytest.mark.parametrize("text", ["a:\n\tb: 1\n", "a: 1\n\tb: 2\n", "a: [\n"])
def test_what_libyaml_refuses_is_not_yaml(text):
    with pytest.raises(yaml.YAMLError):
        yaml.load(text, yaml.CSafeLoader)
    with pytest.raises(MalformedError):
        YamlDocument.parse(text.encode())


@pytest.mark.parametrize("text", ["a: |\t# c\n  b\n", "a: !!str\tb\n"])
def test_a_tab_that_only_libyaml_reads_never_makes_a_file_count_as_broken(text):
    """Removal puts the backup in the place of a broken file."""
    assert yaml.load(text, yaml.CSafeLoader)
    with pytest.raises(DocumentError, match="tab") as refusal:
        YamlDocument.parse(text.encode())
    assert not isinstance(refusal.value, MalformedError)


def test_our_copy_of_pyyaml_does_not_take_the_name_yaml():
    assert type(YamlDocument.parse(b"a: 1").root).__module__.endswith("_libraries.yaml.nodes")
    assert sys.modules["yaml"] is yaml
