"""The store's format, as the ordered list of migrations that leads to it. A released one is never changed."""

from __future__ import annotations

_VERSION_1 = [
    # What cannot be made again. Each row stands alone, so that those of a damaged file can be read one by one.
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY, key INTEGER UNIQUE, kind, place, id, date, session, project, agent, profile,
        subject, predicate, turn_id, hidden, owner, details, text, reply)""",
    "CREATE TABLE tombstones (digest INTEGER PRIMARY KEY, is_forgotten, moment)",
    "CREATE TABLE quotations (start, length, digest, until)",
    "CREATE TABLE notes (name UNIQUE, value, written)",
    "CREATE TABLE journal (node, place, subject, predicate, object)",
    "CREATE INDEX entries_by_date ON entries (kind, date)",
    "CREATE INDEX entries_by_turn_id ON entries (turn_id) WHERE kind = 'turn'",
    "CREATE INDEX moments ON tombstones (moment) WHERE moment IS NOT NULL",
    "INSERT INTO notes VALUES ('created', strftime('\"%Y-%m-%dT%H:%M:%fZ\"'), 0)",
    # The search index. FTS5 gets finished terms, which the ascii tokenizer only splits at the spaces.
    """CREATE TABLE threads (
        number INTEGER PRIMARY KEY, kind, place, session, project, agent, profile,
        UNIQUE (place, session, kind, project, agent, profile))""",
    *(
        f"CREATE VIRTUAL TABLE {kind}_terms USING fts5(terms, content='', tokenize='ascii')"
        for kind in ("fact", "turn", "document", "team_fact", "knowledge")
    ),
    # FTS5 can only count a term's entries by reading them all, which is the very work that the count is to spare.
    "CREATE TABLE frequencies (kind, term, entries, PRIMARY KEY (kind, term)) WITHOUT ROWID",
    """CREATE TABLE failures (
        entry INTEGER, step, session INTEGER, kind INTEGER, date, signature, mender INTEGER, mending_step,
        PRIMARY KEY (entry, step)) WITHOUT ROWID""",
    "CREATE INDEX open_failures ON failures (session, kind) WHERE mender IS NULL",
    "CREATE INDEX fixes ON failures (mender, signature, date) WHERE mender IS NOT NULL",
    "CREATE TABLE subjects (number INTEGER PRIMARY KEY, opening, asked, answered)",
    # What the models were given.
    """CREATE TABLE recollections (
        number INTEGER PRIMARY KEY AUTOINCREMENT, anchor, moment, agent, project, occasion, kind, why, line)""",
    "CREATE INDEX in_context ON recollections (anchor)",
    """CREATE TABLE sources (
        recollection INTEGER, entry INTEGER, PRIMARY KEY (recollection, entry)) WITHOUT ROWID""",
    "CREATE INDEX sources_by_entry ON sources (entry)",
    "CREATE TABLE uses (day, agent, project, occasion, times, PRIMARY KEY (day, agent, project, occasion))",
    # What each node is still to get, and what it holds.
    """CREATE TABLE outbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT, place, entry INTEGER, owner,
        due DEFAULT 0, tries DEFAULT 0, failure, UNIQUE (entry, place))""",
    """CREATE TABLE held (
        node, place, anchor INTEGER, entry INTEGER, session INTEGER, is_stale,
        PRIMARY KEY (node, place, anchor)) WITHOUT ROWID""",
    "CREATE INDEX held_by_entry ON held (entry)",
    "CREATE INDEX stale ON held (node, place) WHERE is_stale",
    # Where the copies of teams' facts and of documents came from.
    "CREATE TABLE items (place, hash INTEGER, id, PRIMARY KEY (place, hash, id)) WITHOUT ROWID",
    "CREATE TABLE withdrawals (place, id, PRIMARY KEY (place, id)) WITHOUT ROWID",
]

_VERSION_2 = [
    "UPDATE failures SET signature = signature_of(signature)",
    # A turn's signs of changing what was settled. Earlier turns have none.
    "ALTER TABLE subjects ADD COLUMN revising DEFAULT 0",
    "ALTER TABLE subjects ADD COLUMN units DEFAULT ''",
]

_VERSION_3 = [
    "UPDATE failures SET signature = signature_of(signature)",
    # The frequencies among each project's turns.
    "INSERT INTO frequencies SELECT 'turn ' || project, '', count(*) FROM entries WHERE kind = 'turn' GROUP BY 1",
    "CREATE VIRTUAL TABLE temp.occurrences USING fts5vocab(main, turn_terms, instance)",
    """INSERT INTO frequencies SELECT 'turn ' || project, term, count(DISTINCT doc)
        FROM occurrences CROSS JOIN threads ON number = doc >> 20 GROUP BY 1, 2""",
]

MIGRATIONS = [_VERSION_1, _VERSION_2, _VERSION_3]
"""The file's user_version is the number of those that it has had."""
