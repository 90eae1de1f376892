"""The triple store, on the engine that the real node uses, and the form that terms have on the wire."""

import re
import uuid

import pyoxigraph as ox

from .wire import RefusalError, require

LITERAL_LIMIT = 60_000
RESERVED = ("urn:dkg:file:", "urn:dkg:extraction:")
XSD_STRING = ox.NamedNode("http://www.w3.org/2001/XMLSchema#string")
PARTS = ("subject", "predicate", "object")


class Triples:
    def __init__(self):
        self.store = ox.Store()

    def add(self, graph, quads):
        """Check quads as they come over the wire, then add all of them or none."""
        require(isinstance(quads, list) and quads, 'Missing "quads"')
        skolem = f"urn:dkg:skolem:{uuid.uuid4()}:"
        text = "".join(_statement(quad, skolem) for quad in quads)
        try:
            self.store.load(text, ox.RdfFormat.N_TRIPLES, to_graph=ox.NamedNode(graph))
        except (SyntaxError, ValueError) as error:
            raise RefusalError(400, str(error)) from error

    def read(self, graph):
        quads = self.store.quads_for_pattern(None, None, None, ox.NamedNode(graph))
        return sorted(map(_wire_quad, quads), key=lambda quad: [quad[part] + '"' for part in PARTS])

    def clear(self, graph):
        self.store.remove_graph(ox.NamedNode(graph))

    def remove_subject(self, graph, subject):
        for quad in list(self.store.quads_for_pattern(ox.NamedNode(subject), None, None, ox.NamedNode(graph))):
            self.store.remove(quad)

    def copy(self, source, target):
        self.clear(target)
        self.store.update(f"ADD SILENT <{source}> TO <{target}>")

    def query(self, sparql, graphs, by_name=()):
        graphs = [ox.NamedNode(graph) for graph in graphs] or [ox.NamedNode("urn:no-graph")]
        try:
            named = graphs + [ox.NamedNode(graph) for graph in by_name]
            result = self.store.query(sparql, default_graph=graphs, named_graphs=named)
        except SyntaxError as error:
            raise RefusalError(400, str(error)) from error
        if isinstance(result, ox.QueryBoolean):
            return {"bindings": [{"result": str(bool(result)).lower()}]}
        if isinstance(result, ox.QueryTriples):
            return {"bindings": [], "quads": [_wire_quad(triple) for triple in result]}
        names = [variable.value for variable in result.variables]
        rows = (zip(names, row, strict=True) for row in result)
        return {"bindings": [{name: _wire(term) for name, term in row if term is not None} for row in rows]}


def literal(text):
    """As the node writes it: a tab stays raw."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'


def _wire(term):
    if not isinstance(term, ox.Literal):
        return term.value
    if term.language:
        return f"{literal(term.value)}@{term.language}"
    return literal(term.value) + ("" if term.datatype == XSD_STRING else f"^^{term.datatype}")


def _wire_quad(quad):
    return {**{part: _wire(getattr(quad, part)) for part in PARTS}, "graph": ""}


def _statement(quad, skolem):
    require(isinstance(quad, dict) and all(isinstance(quad.get(part), str) for part in PARTS), "Invalid quad")
    require(not quad["subject"].lstrip("<").startswith(RESERVED), "The subject is in a reserved namespace")
    require(not quad["predicate"].startswith("_:"), "A predicate must be an IRI")
    return " ".join(_term(quad[part], skolem) for part in PARTS) + " .\n"


def _term(term, skolem):
    if not term.startswith('"'):
        iri = re.sub("^_:", skolem, term).removeprefix("<").removesuffix(">")
        require(not re.search(r"[<>\s]", iri), "Invalid IRI")
        return f"<{iri}>"
    require(re.fullmatch(r'"(?:[^"\\\n\r]|\\.)*"(@[A-Za-z0-9-]+|\^\^<[^<>\s]+>)?', term), "Invalid literal")
    # Java's modified UTF-8: two bytes for NUL, six for a character outside the basic plane.
    size = len(term.encode(errors="surrogatepass")) + term.count("\0") + 2 * len(re.findall("[^\0-\uffff]", term))
    details = {"code": "OVERSIZED_RDF_LITERAL", "limitBytes": LITERAL_LIMIT, "actualBytes": size}
    require(size <= LITERAL_LIMIT, "The literal is too large", **details)
    return term
