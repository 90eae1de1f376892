"""Imported files. Only Markdown is extracted, and only its first heading.

The routes for import artifacts and enrichment were never recorded: their replies here are a guess.
"""

import email
import email.policy
import hashlib
import re

from . import assets
from .assets import BASE
from .triples import literal
from .wire import MIB, require, route


@route("POST", f"{BASE}/*/wm/import-file", body_limit=50 * MIB)
def import_file(node, request, name):
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    message = email.message_from_bytes(head + request.raw, policy=email.policy.HTTP)
    parts = {part.get_param("name", header="content-disposition"): part for part in message.iter_parts()}
    require("file" in parts, 'Missing "file"')
    file = parts.pop("file")
    fields = {key: part.get_payload(decode=True).decode() for key, part in parts.items()}
    asset, content = assets.locate(node, fields, name), file.get_payload(decode=True)
    kind = fields.get("contentType") or file.get_content_type()
    file_hash = "keccak256:" + hashlib.sha3_256(content).hexdigest()
    heading = kind == "text/markdown" and re.search("^# (.+)", content.decode(errors="replace"), re.MULTILINE)
    facts = {"http://dkg.io/ontology/sourceFileHash": file_hash}
    facts |= {"http://schema.org/name": heading[1]} if heading else {}
    facts = {predicate: literal(text) for predicate, text in facts.items()}
    facts |= {"http://dkg.io/ontology/markdownForm": f"urn:dkg:file:{file_hash}"} if kind == "text/markdown" else {}
    assets.write(node, asset, [{"subject": asset.uri, "predicate": p, "object": o} for p, o in facts.items()])
    asset.upload = {"fileHash": file_hash, "fileName": file.get_filename(), "content": content}
    extraction = {"status": "completed" if heading else "skipped", "tripleCount": len(facts), "pipelineUsed": kind}
    where = {"assertionUri": asset.uri, "rootEntity": asset.uri}
    return {**where, "fileHash": file_hash, "detectedContentType": kind, "extraction": extraction}


def _imported(node, body):
    asset = node.assets.get(body.get("assertionUri"))
    require(asset and asset.upload and asset.graph_id == body.get("contextGraphId"), "No such import", 404)
    require(body.get("fileHash") in (None, asset.upload["fileHash"]), "The file hash does not match")
    return asset


@route("POST", f"{BASE}/import-artifact/resolve")
def resolve(node, request):
    asset = _imported(node, request.json())
    return {"artifact": {"assertionUri": asset.uri, "fileHash": asset.upload["fileHash"]}}


@route("POST", f"{BASE}/import-artifact/read-markdown")
def read_markdown(node, request):
    body = request.json()
    return {"markdown": _imported(node, body).upload["content"][: body.get("maxBytes")].decode()}


@route("POST", f"{BASE}/semantic-enrichment/write", body_limit=10 * MIB)
def enrich(node, request):
    body = request.json()
    asset = _imported(node, body)
    return {"assertionName": asset.name, **assets.write(node, asset, body.get("semanticQuads"))}
