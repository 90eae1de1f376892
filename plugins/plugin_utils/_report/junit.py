"""This run's rows as JUnit XML, for a pipeline's test view: a suite for each host, and a case for each row."""

from __future__ import annotations

import re
from xml.etree import ElementTree

from .document import Report
from .rows import Row, agent_of, by_host, user_of
from .triage import problems_of

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def text(report: Report) -> str:
    root = ElementTree.Element("testsuites", name="dkg.fleet")
    for host, rows in by_host(row for row in report["rows"] if row["in_this_run"]).items():
        suite = ElementTree.SubElement(root, "testsuite", name=host, timestamp=report["generated_at"][:19])
        suite.extend([_case(row) for row in rows])
    for group in (root, *root):
        group.attrib.update({name: str(len(list(group.iter(tag)))) for name, tag in _COUNTED.items()})
    ElementTree.indent(root)
    body = _NOT_IN_XML.sub(" ", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _case(row: Row) -> ElementTree.Element:
    name = " for ".join(filter(None, (agent_of(row), user_of(row))))
    case = ElementTree.Element("testcase", classname=row["host"], name=name)
    problems = problems_of(row)
    story = "\n".join(f"{problem.name}: {problem.detail}\nFix: {problem.fix}" for problem in problems)
    message = problems[0].detail if problems else row["status"]
    if row["condition"] == "attention" or "gate" in row:
        tag = "error" if row["status"] == "failed" else "failure"
        ElementTree.SubElement(case, tag, type=row["status"], message=message).text = story
    elif row["condition"] == "offline":
        ElementTree.SubElement(case, "skipped", message=message)
    elif problems:
        ElementTree.SubElement(case, "system-out").text = story
    return case
