"""The full-text index, without a node."""

import math
import time
import unicodedata

import pytest
from dkg_fleet.recall.prompt import PromptRecall
from dkg_fleet.store.database import Store
from dkg_fleet.store.entries import FACT, TURN, Entry, Origin, Scope
from dkg_fleet.store.index import ranking
from dkg_fleet.store.index.search import best_for
from dkg_fleet.store.index.terms import telling, terms
from dkg_fleet.store.index.vocabulary import COMMON_WORDS
from dkg_fleet.store.recollections import Shown

HERE = Scope(frozenset({"facts", "turns"}))


@pytest.fixture
def index(tmp_path):
    return Store(tmp_path / "store")


def fact(text):
    return Entry(FACT, "facts", f"id of {text}", text)


def turn(text, reply="Done.", **fields):
    return Entry(TURN, "turns", text, text, reply, **{"session": text, "date": "2026-06-01", **fields})


def put(index, *entries):
    index.write(lambda tables: [tables.put(entry) for entry in entries])


def recall(index, prompt, scope, deadline=math.inf, shown=()):
    """The entries that are given, and whether that is all."""

    def work(tables):
        search = PromptRecall(tables, scope, Shown(frozenset(shown)), prompt, deadline)
        return [entry for one in search.recollections() for entry in one.sources], search.is_complete

    return index.read(work)


def search(index, *arguments):
    return index.read(lambda tables: best_for(tables, *arguments))


def recalled(index, prompt, shown=(), **scope):
    return [entry.text for entry in recall(index, prompt, HERE._replace(**scope), shown=shown)[0]]


def found(index, query, **scope):
    return [hit.entry.text for hit in search(index, query, HERE._replace(**scope), 20)]


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("The office is in Zürich", unicodedata.normalize("NFD", "ZÜRICH")),
        (unicodedata.normalize("NFD", "The office is in Zürich"), "zurich"),
        ("Die Straße ist gesperrt", "STRASSE"),
        ("Ofis İstanbul'da", "istanbul"),
        ("Biuro w Łodzi", "lodzi"),
        ("Ο ΔΙΑΚΟΜΙΣΤΗΣ", "διακομιστής"),  # noqa: RUF001
        ("Пароль лежит на сервере", "где сервер?"),
        ("\uff21\uff30\uff29 gateway", "api"),
        ("스테이징 서버는 서울에 있다", "서버가 어디야?"),
        ("집에서는 일하지 않는다", "집"),
        (unicodedata.normalize("NFD", "데이터베이스를 백업한다"), "데이터베이스"),
        ("生产数据库在上海", "数据库在哪里"),
        ("我的猫叫小白", "猫"),
        ("我喜欢猫", "猫"),
        ("ステージングのDBはPostgresです", "postgres"),
        ("ｻｰﾊﾞｰは東京にある", "サーバーはどこ"),
        ("ฐานข้อมูลอยู่ที่กรุงเทพ", "ฐานข้อมูล"),
        ("डेटाबेस मुंबई में है", "डेटाबेस कहाँ है"),
        ("الخادِم في دبي", "أين خادم"),
        ("Call parse_config first", "parseConfig"),
        ("Call parseHTTPHeader first", "header"),
        ("Call parse_config first", "parse"),
        ("It is on GitHub", "github"),
        ("Routes are in src/billing/routes.py", "billing"),
        ("The data\u00adbase is small", "database"),
        ("Ada bought the licence", "who buys?"),
    ],
)
def test_text_is_found_as_people_write_it(index, stored, asked):
    put(index, fact(stored), fact("Tulips bloom in spring"))
    assert recalled(index, asked) == found(index, asked) == [stored]


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("मुझे किताबें पढ़ना पसंद है", "कल बारिश होगी क्या"),
        ("डेटाबेस मुंबई में है", "चाय रसोई में है"),
        ("काम", "कम"),
        ("Der Schlüssel liegt im Büro", "wo ist der Bahnhof?"),
        ("本番環境は東京にある", "猫はどこにいる"),
        ("The tests make a lot of noise", "can you make it look nice?"),
        ("Staging runs on Postgres", '" OR * NEAR( ^ - \0 \ud83d'),
    ],
)
def test_texts_that_share_no_subject_are_not_recalled(index, stored, asked):
    put(index, fact(stored), turn(stored))
    assert recalled(index, asked) == []


@pytest.mark.parametrize(
    ("whole", "scattered"),
    [("parse_config", "config parse"), ("src/billing/routes.py", "src/routes/billing.py")],
)
def test_a_whole_identifier_beats_its_parts(index, whole, scattered):
    put(index, fact(f"See {whole} today"), fact(f"See {scattered}"), *(fact(f"Other {n}") for n in range(9)))
    assert found(index, whole) == [f"See {whole} today", f"See {scattered}"]


@pytest.mark.parametrize("stored", [fact, turn])
def test_a_name_of_several_parts_is_one_shared_word(index, stored):
    put(index, stored("JavaScript bundles are served through CloudFront"))
    assert recalled(index, "Draw a sequence diagram of the signup wizard for the CloudFront meetup slides") == []
    assert recalled(index, "What does CloudFront serve?") == ["JavaScript bundles are served through CloudFront"]


def test_a_turn_gains_from_its_neighbour(index):
    beside, alone = turn("Which port is it?", session="a"), turn("Which port was that?", "Fine.", session="b")
    put(index, turn("About the ledger", session="a"), beside, alone, *(turn(f"Other {n}") for n in range(9)))
    hits = found(index, "ledger port")
    assert hits.index(beside.text) < hits.index(alone.text)


def test_of_turns_that_say_the_same_the_newest_is_shown_unless_a_number_differs(index):
    said = "the ledger service of the billing team in the staging cluster listens behind the proxy on port"
    put(index, turn(f"So {said} 1", date="2026-03"), turn(f"And {said} 1", date="2026-01"), turn(f"{said} 2"))
    assert found(index, "ledger port") == [f"{said} 2", f"So {said} 1"]


def test_the_last_of_many_changes_is_not_crowded_out_by_the_others(index):
    said = [
        *((f"Tidy page{number}", f"I removed widget{number}.") for number in range(200)),
        *(
            ("Tune the webhook sender's retries", f"The sender makes {count} attempts now, with backoff and jitter.")
            for count in (7, 6, 5, 4)
        ),
        ("Partners lose deliveries in long outages", "I raised it to 9 attempts, with backoff and jitter."),
    ]
    for number, (prompt, reply) in enumerate(said):
        put(index, turn(prompt, reply, session=str(number), date=f"{2000 + number}-06-01")._replace(id=str(number)))
    assert recalled(index, "how often does the webhook sender retry?")[0] == said[-1][0]


def test_a_change_is_found_however_common_its_words_are_in_another_project(index):
    said = [
        ("Set the uploader to 7 retries", "Done."),
        ("7 retries is too slow, make it 5", "Done."),
    ]
    shop, mail = Origin("shop"), Origin("mail")
    put(index, *(turn(*one, date=f"2026-0{month}", origin=shop) for month, one in enumerate(said, 1)))
    put(index, *(turn(f"Tidy page{number}", origin=shop) for number in range(3)))
    put(index, *(turn(f"Give job{number} {number % 9} retries", origin=mail) for number in range(900)))
    given = recalled(index, "how often does the uploader retry?", origin=shop, recall_from="project")
    assert given == [said[1][0], said[0][0]]


def test_a_store_from_before_each_project_was_counted_gets_those_counts(index):
    def counts(tables):
        return tables.execute("SELECT * FROM frequencies").fetchall()

    put(
        index,
        fact("Ledger"),
        turn("Ledger"),
        turn("\u53f0\u5e33 parseConfig, ledger and ledger", origin=Origin("shop")),
    )
    put(index, turn("The caf\u00e9's ledger", origin=Origin("shop")))
    counted = index.read(counts)
    index.write(lambda tables: tables.execute("DELETE FROM frequencies WHERE kind LIKE 'turn %'"))
    index.write(lambda tables: tables.execute("PRAGMA user_version = 2"))
    assert index.read(counts) == counted


@pytest.mark.parametrize("prompt", ["what did we decide about flags?", "remind me of the decision on flags"])
def test_words_about_remembering_are_no_part_of_the_subject(index, prompt):
    put(index, turn("Wire up feature flags", "Flags default to off."), *(turn(f"Tidy page{n}") for n in range(50)))
    assert recalled(index, prompt) == ["Wire up feature flags"]


def test_a_word_about_remembering_is_the_subject_if_no_other_is(index):
    put(index, fact("Remember me lasts 30 days"))
    assert recalled(index, "how long does remember me last?") == ["Remember me lasts 30 days"]


CHANGES = [
    ("Partners lose deliveries in long outages, so retry more", "I raised it to 11 attempts. The backoff is the same."),
    ("The queue is full of dead webhooks, cut the retries", "Lowered to 6 attempts, still with jitter."),
    ("A partner wants more tries on their webhook", "The sender now makes 13 attempts instead."),
    ("Too many attempts again", "I changed the webhook retry limit to 4 attempts."),
    ("Operations asked for another limit on the sender", "It now stops after 15 attempts, with the same backoff."),
]


@pytest.mark.parametrize("others", [0, 30, 200])
@pytest.mark.parametrize("changes", range(1, len(CHANGES) + 1))
@pytest.mark.parametrize("order_of_storing", [list, reversed])
def test_however_often_a_rule_was_changed_the_last_change_comes_first(index, others, changes, order_of_storing):
    settled = [
        ("Webhooks to partners get lost when they are down", "I'd have the sender retry with backoff and jitter."),
        ("Yes, but not forever", "The webhook sender now retries for 7 attempts, with backoff and jitter."),
    ]
    chores = ([(f"Tidy page{number}", f"I removed widget{number}.")] for number in range(others))
    sessions = enumerate([*chores, settled, *([change] for change in CHANGES[:changes])])
    for number, talk in order_of_storing(list(sessions)):
        put(index, *(turn(*said, session=str(number), date=f"{2000 + number}-06-01") for said in talk))
    assert recalled(index, "how often does the webhook sender retry?")[0] == CHANGES[changes - 1][0]


@pytest.mark.parametrize("times", [1, 3])
def test_an_earlier_answer_to_the_same_question_does_not_hide_a_change(index, times):
    question = "Why was a guest's room gone when she came back from the bank's page?"
    sessions = [
        *([(f"Tidy page{number}", f"I removed widget{number}.")] for number in range(60)),
        [
            ("Two guests paid for the last suite", "I'd take a hold in the inventory table when checkout begins."),
            ("Do it, but abandoned carts must free it", "A sweeper now releases each hold after 15 minutes."),
            ("And if they reload?", "The countdown in the banner is not refreshed, so a room is never held longer."),
        ],
        *[[(question, "A room is held for 15 minutes, and she was away longer.")]] * times,
        [("The sweeper is too eager, bump the countdown", "The sweeper and the banner now go by 25 minutes.")],
    ]
    for number, talk in enumerate(sessions):
        turns = (turn(*said, session=str(number), date=f"{2000 + number}-06-01") for said in talk)
        put(index, *(one._replace(id=f"{number} {one.id}") for one in turns))
    assert recalled(index, question)[0] == sessions[-1][0][0]


def test_a_question_or_a_search_keeps_the_words_that_an_instruction_would_lose(index):
    rule, port = "The commit convention on each branch is one line", "The ledger has 7045"
    put(index, fact(rule), fact(port))
    assert recalled(index, "One more thing. What is the commit convention for a branch?") == [rule]
    assert recalled(index, "Hi. Follow the commit convention on this branch") == [rule]
    assert found(index, "Ours. commit convention branch") == [rule]
    assert found(index, "refused\nhost=a.b port=7045") == [port]


def test_recall_from(index):
    own = Origin("/b", "prime", "default")
    turns = {
        "own": turn("Reset the database with the script that is in the tools folder", origin=own),
        "old": turn("Reset the database slowly"),
        "hermes": turn("Reset the database at night", origin=own._replace(agent="hermes")),
        "foreign": turn("Reset database, reset database", origin=own._replace(project="/a")),
    }
    put(index, *turns.values())
    names = {entry.text: name for name, entry in turns.items()}

    def seen(recall_from):
        return [names[text] for text in found(index, "reset the database", origin=own, recall_from=recall_from)]

    assert seen("all")[3:] == ["foreign"]
    assert (set(seen("project")), set(seen("profile"))) == ({"own", "old", "hermes"}, {"own", "old"})
    assert recalled(index, "reset the database", origin=own)[0] != turns["foreign"].text


def test_a_scope_leaves_out_other_places_old_turns_and_what_was_shown(index):
    put(index, fact("Ledger fact"), fact("Ledger secret")._replace(place="other"), turn("Ledger turn"))
    assert recalled(index, "ledger") == ["Ledger fact", "Ledger turn"]
    assert recalled(index, "ledger", since="2026-07") == ["Ledger fact"]
    assert recalled(index, "ledger", shown={"id of Ledger fact"}, without_prompts={"Ledger turn"}) == []


def test_a_rare_word_is_found_among_more_matches_than_are_read(index, monkeypatch):
    for name, value in {"MOST_SCORED": 10, "MOST_SCANNED": 50, "SHORTLIST": 5}.items():
        monkeypatch.setattr(ranking, name, value)
    put(index, turn("The zebra ledger service"), *(turn(f"The ledger service {n}") for n in range(100)))
    assert found(index, "ledger service zebra")[0] == "The zebra ledger service"
    assert found(index, "ledger service")[0] == "The ledger service 99"


def test_past_the_deadline_the_facts_that_are_ready_are_used(index):
    put(index, fact("Ledger fact"), turn("Ledger turn"))
    hits, is_complete = recall(index, "ledger", HERE, time.monotonic() - 1)
    assert ([hit.text for hit in hits], is_complete) == (["Ledger fact"], False)


def test_an_excerpt_is_where_the_question_is_answered(index):
    put(index, turn("Read this", f"The ledger is big. {'Filler. ' * 99}The ledger port is 7070. {'Filler. ' * 99}"))
    put(index, turn("读", f"{'很多别的内容。' * 99}数据库在上海。{'很多别的内容。' * 99}"))
    assert "port is 7070" in search(index, "ledger port", HERE, 1)[0].reply
    assert "数据库在上海" in search(index, "数据库", HERE, 1)[0].reply


def test_no_common_word_says_what_a_text_is_about():
    assert telling(terms(f"{COMMON_WORDS} Für dónde ledger")) == ["ledger"]
