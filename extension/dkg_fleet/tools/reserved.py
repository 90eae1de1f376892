"""The assets that hold the agents' memory, and what the general tools may not do to them."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from ..projects import is_in_project
from ..settings import Settings, connections_of
from ..shared.errors import DkgError, GuardError
from ..shared.node_names import Asset
from ..shared.text import Json
from ..store.database import store_of
from ..store.facts import project_in
from ..store.places import DEFAULT_MEMORY, NAMESPACE, NOTES, TURNS, TURNS_PLACE, facts_place
from ..store.tables import Tables
from .guards import graph_id

_PROJECTS_OF_TURNS = f"SELECT DISTINCT ?project WHERE {{ ?s <{NAMESPACE}project> ?project }}"
_FACTS_OF_PROJECTS = 'SELECT DISTINCT ?s WHERE { ?s ?p ?o FILTER(CONTAINS(STR(?s), "@")) }'


def refuse_change(settings: Settings, arguments: Json) -> None:
    """Sealing or sharing these assets would stop every later write, and discarding one would erase it."""
    asset = Asset(graph_id(arguments["context_graph_id"]), arguments["name"].strip())
    if asset in _reserved(settings) and not arguments.get("sub_graph_name"):
        raise GuardError(
            f"{asset.name} in {asset.graph} holds the agents' memory. Use dkg_memory, or an asset of another name."
        )


def refuse_reading_other_projects(settings: Settings, graph: str, name: str | None) -> None:
    """No query can be narrowed to one project, so one that would cover another's memory is not sent at all."""
    if settings.recall_from == "all":
        return
    node, name = settings.node(), (name or "").strip()
    for asset in _reserved(settings):
        if asset.graph != graph_id(graph) or name not in ("", asset.name):
            continue
        # The worker may send what the store has at any moment.
        projects = store_of(settings.account).read(
            partial(Tables.projects, place=TURNS_PLACE if asset in (TURNS, NOTES) else facts_place(asset))
        )
        if asset in (TURNS, NOTES):
            projects |= {row["project"] for row in node.select(_PROJECTS_OF_TURNS, *NOTES)}
        else:
            projects |= {project_in(row["s"]) for row in node.select(_FACTS_OF_PROJECTS, *asset)}
        if not all(is_in_project(one, settings.project, settings.home) for one in projects - {""}):
            raise GuardError(
                f"{asset.name} in {asset.graph} holds other projects' memory too. Use memory_search, or name another "
                f"asset. The operator can set {settings.role}_recall_from: all."
            )


def _reserved(settings: Settings) -> list[Asset]:
    reserved = [settings.memory_asset, DEFAULT_MEMORY, TURNS, NOTES]
    for connection in connections_of(settings.account):
        with suppress(DkgError):
            reserved.append(connection.settings(home=settings.home).memory_asset)
    return list(dict.fromkeys(reserved))
