"""Reading from the node with the plainest queries, in pages. A node may refuse a large answer, or silently cut it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ..batching import batches
from ..shared import rdf
from ..shared.client import Node
from ..shared.errors import DkgError
from ..shared.node_names import Asset
from ..shared.rdf import Quad

MOST_ROWS = 20_000
_SUBJECTS_IN_A_QUERY = 500
_TOO_MUCH = (413, 504)

Row = dict[str, str]


def count(node: Node, asset: Asset, pattern: str) -> int:
    return sum(int(row["size"]) for row in node.select(f"SELECT (COUNT(*) AS ?size) WHERE {{ {pattern} }}", *asset))


def pages(select: Callable[[str], list[Row]], key: str, others: str, pattern: str) -> Iterator[list[Row]]:
    """Every row, in the order of the variable `key`. Only an empty page is the last, so a cut loses nothing."""
    after = ""
    while True:
        where = f"{pattern} FILTER(STR(?{key}) > {rdf.quoted(after)})"
        rows = _within_limits(select, f"SELECT DISTINCT ?{key} {others} WHERE {{ {where} }} ORDER BY STR(?{key})")
        if not rows:
            return
        after = rows[-1][key]
        yield rows


def subjects(node: Node, asset: Asset, pattern: str) -> Iterator[str]:
    found = pages(lambda sparql: node.select(sparql, *asset), "s", "", f"{pattern} FILTER(isIRI(?s))")
    return (row["s"] for page in found for row in page)


def quads_about(node: Node, asset: Asset, iris: Iterable[str], *, link: str = "", only: str = "") -> Iterator[Quad]:
    """Of these subjects or, with `link`, of those that point at them by that predicate. `only` is one predicate."""
    for batch in batches(dict.fromkeys(filter(rdf.IRI.fullmatch, iris)), _SUBJECTS_IN_A_QUERY):
        chosen = f"{values('to', batch)} ?s <{link}> ?to ." if link else values("s", batch)
        pattern = f"{chosen} ?s {f'<{only}>' if only else '?p'} ?o"
        rows, size = list[Row](), count(node, asset, pattern)
        while len(rows) < size:
            sparql = f"SELECT ?s ?p ?o WHERE {{ {pattern} }} ORDER BY ?s ?p ?o OFFSET {len(rows)}"
            if not (page := _within_limits(lambda query: node.select_terms(query, *asset), sparql)):
                raise DkgError(f"The node gives only a part of {asset.name}.", 413)
            rows += page
        yield from ((row["s"], only or row["p"], row["o"]) for row in rows)


def values(variable: str, iris: Iterable[str]) -> str:
    """They are IRIs from the node's own store, so they hold nothing that could end the brackets."""
    return f"VALUES ?{variable} {{ {' '.join(f'<{iri}>' for iri in dict.fromkeys(iris))} }}"


def _within_limits(select: Callable[[str], list[Row]], sparql: str) -> list[Row]:
    limit = MOST_ROWS
    while True:
        try:
            return select(f"{sparql} LIMIT {limit}")
        except DkgError as error:
            if error.status not in _TOO_MUCH or limit == 1:
                raise
            limit = max(1, limit // 8)
