"""Made-up facts that share the questions' vocabulary but answer none of them."""

from __future__ import annotations

import random
import string

WORDS = {
    "area": "cart catalog coupon shipping returns profile media geo fraud loyalty tax audit export inventory pricing "
    "survey partner routing support ads forecast consent identity archive quota",
    "kind": "service worker api job proxy scheduler library sync dashboard pipeline",
    "env": "staging production preview sandbox development",
    "team": "platform payments growth mobile data security infra design",
    "store": "MySQL Redis Postgres MongoDB SQLite Cassandra Elasticsearch",
    "language": "Go Python TypeScript Java Kotlin Ruby Rust",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "unit": "seconds minutes hours days",
    "thing": "logs backups metrics images uploads reports events files sessions certificates invoices emails",
    "tool": "Grafana Terraform Docker Kafka nginx Helm GitHub Vault Sentry Kubernetes",
}
TEMPLATES = [
    "The {area} {kind} listens on port {port} in {env}.",
    "The {team} team owns the {area} {kind}.",
    "The {area} {kind} is written in {language}.",
    "The {area} {kind} keeps its data in {store}.",
    "The {area} {kind} is deployed to {env} every {day}.",
    "Tests for the {area} {kind} take about {number} {unit}.",
    "The {area} {kind} deletes old {thing} after {number} {unit}.",
    "The {area} {kind} uses {tool} for its {thing}.",
    "Requests to the {area} {kind} time out after {number} seconds.",
    "The {area} {kind} in {env} has a limit of {number} database connections.",
    "The {area} {kind} failed on {day} because {tool} was slow.",
    "Changes to the {area} {kind} need a review from the {team} team.",
    "Version {number} of the {area} {kind} was released on a {day}.",
    "The user asked to move the {thing} of the {area} {kind} to {store}.",
    "The {area} {kind} retries a failed call {number} times.",
    "The {area} table has {number} columns and is read by the {team} team's {kind}.",
    "The config file of the {area} {kind} must not be edited by hand in {env}.",
    "Customers see an error page when the {area} {kind} is down for {number} {unit}.",
]


def distractors(count: int) -> list[str]:
    chance = random.Random(1)
    choices = {name: words.split() for name, words in WORDS.items()}
    choices |= {"port": [str(port) for port in range(3000, 8000)], "number": [str(n) for n in range(2, 90)]}
    facts: dict[str, None] = {}
    while len(facts) < count:
        template = chance.choice(TEMPLATES)
        names = [name for _, name, _, _ in string.Formatter().parse(template) if name]
        facts[template.format(**{name: chance.choice(choices[name]) for name in names})] = None
    return list(facts)
