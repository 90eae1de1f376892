"""Text as search terms."""

from __future__ import annotations

import re
from functools import lru_cache

STOP_WORDS = """
a about after again all also am an and any are as at be because been before being but by can could did do does doing
don for from get give had has have how i if in into is it its just keep ll m many me much my of on or our please re s
should so some t than that the their them then there these they this those to too us ve was we were what when where
which while who why will with would you your
"""

# A question's word before the colon also finds the rest of its line. After the colon are examples, which do not.
RELATED_WORDS = """
database db: postgres postgresql mysql mariadb sqlite mongodb redis dynamodb cassandra clickhouse
language: python typescript javascript rust java kotlin ruby golang swift php
framework: react vue angular svelte django flask fastapi rails spring
cloud: aws gcp azure
os: linux macos windows ubuntu debian ios android
editor ide: vim neovim emacs vscode intellij
shell: bash zsh fish powershell
queue broker: kafka rabbitmq nats sqs
ci pipeline: jenkins buildkite circleci
monitoring metrics: prometheus grafana datadog
kubernetes k8s
postgres postgresql
production prod
development dev
environment env
repository repo
configuration config settings
documentation docs readme
dependency library package
authentication auth login sso
credential secret password token
certificate cert tls ssl
pr pull
review reviewer approve approval
own owner maintain maintainer responsible
deploy release ship rollout
error exception failure fail crash reject
incident outage postmortem
delete remove drop purge
retention retain kept expire
limit maximum max quota
big large larger size
parallel concurrent concurrency
send sent
write written wrote
build built
run ran
prefer like favorite favourite
cost price budget
"""

_STOP = frozenset(STOP_WORDS.split())
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Chinese and Japanese put no space between words, so there each pair of characters counts as one.
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|(?=([{_UNSPACED}]{{2}}))")
_HYPHENATED = re.compile("(?<![a-z])[a-z]+(?:-[a-z]+)+")
_ENDINGS = [
    re.compile(f"(?<=...)({end})$") for end in ("ing|ed|(?<!s)s", "ment|ion|ly", "[eiy]{1,3}", r"(?<=([a-z]))\2")
]


def terms(text: str) -> list[str]:
    text = text.lower()
    words = [match[0] or match[1] for match in _WORD.finditer(text)]
    words += [compound.replace("-", "") for compound in _HYPHENATED.findall(text)]
    return [stem(word) for word in words if word not in _STOP]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Always a prefix of the word, so that the node can find a term's words without knowing these rules."""
    for ending in _ENDINGS:
        word = ending.sub("", word)
    return word


@lru_cache(maxsize=1)
def related_terms() -> dict[str, list[str]]:
    related: dict[str, list[str]] = {}
    for line in RELATED_WORDS.strip().splitlines():
        for term in terms(line.partition(":")[0]):
            related[term] = [other for other in terms(line) if other != term]
    return related
