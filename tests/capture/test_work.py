"""A turn's commands and changed paths, and the fixes among them."""

import json

import jsonschema
import pytest
from dkg_fleet.capture.work import MOST_STEPS
from dkg_fleet.store.index.signatures import signature_of

from tests.support.homes import ROOT, read_json, write
from tests.support.tools import holds, stored_turns

KEY = "ghp_" + "Zx9Qw3Er7Ty1Ui5Op2As6Df8Gh4Jk0LmNbVc"
PYTEST = """=== FAILURES ===
    def test_error_rate():
>       assert quagga() == 1
E       AssertionError: assert 2 == 1
FAILED tests/test_a.py::test_rate - AssertionError
=== 1 failed in 0.12s ==="""
PYTHON = """Traceback (most recent call last):
  File "a.py", line 1, in <module>
    raise ValueError(quagga)
ValueError: no such ledger"""
GCC = "a.c:3:5: \x1b[31merror:\x1b[0m 'x' undeclared\n    3 | x = quagga_error;\nmake: *** [a] Error 1"


def steps_of(past, *commands):
    rows = past.session("claude").prompt("Do it")
    for command in commands:
        rows.run(*command)
    rows.answer("Done.").stop()
    return past.shown()[0]["work"]["steps"]


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("cat > a.txt <<'EOF'\nquagga\nEOF\nmake", "cat > a.txt <<'EOF'\n[...]\nEOF\nmake"),
        ("cat <<-END | tee a\n\tquagga", "cat <<-END | tee a\n[...]\nEND"),
        ("echo 'quagga > 1' >> a.txt && echo done", "echo [...] >> a.txt && echo done"),
        ('printf "%s" quagga | sudo tee /etc/a', "printf [...] | sudo tee /etc/a"),
        ("tee a <<< quagga", "tee a <<<[...]"),
        ("python -c \"open('a', 'w').write('quagga')\"", "python -c \"open('a', 'w').write([...]"),
        (f"echo '{'quagga ' * 1000}' > a", "echo [...]"),
        ("echo hello >&2; echo there >/dev/null; echo $((1 << 2))", None),
        (f"curl -H 'Authorization: Bearer {KEY}' localhost", "curl -H 'Authorization: Bearer [masked]' localhost"),
    ],
)
def test_a_command_is_kept_without_a_files_content_its_output_or_a_secret(past, command, kept):
    assert steps_of(past, (command, 0, "error: quagga")) == [{"command": kept or command, "exit": 0}]
    assert not any(holds(past.home.store.parent, word) for word in ("quagga", KEY))


@pytest.mark.parametrize(
    ("command", "output", "error"),
    [
        (
            "pytest | tail",
            PYTEST,
            "FAILED tests/test_a.py::test_rate - AssertionError\nE       AssertionError: assert 2 == 1",
        ),
        ("python a.py", PYTHON, "ValueError: no such ledger"),
        ("make", GCC, "a.c:3:5: error: 'x' undeclared"),
        ("node a.js", "a.js:1\nif (quagga) throw new Error(text)\n      ^\n\nError: no ledger", "Error: no ledger"),
        ("./deploy", "quagga\nDie Datenbank antwortet nicht\n", "Die Datenbank antwortet nicht"),
        ("./deploy", "".join(f"error {number}\n" for number in range(99_999)), "error 0\nerror 1\nerror 2"),
        (
            "git push",
            f"fatal: unable to access https://x:{KEY}@git.example/a",
            "fatal: unable to access https://x:[masked]@git.example/a",
        ),
        ("npm run a -w b", "sh: 1: next: not found\nnpm error workspace b@0.1.0", "sh: 1: next: not found"),
        ("git fetch", "Permission denied\nfatal: Could not read from remote repository.", "Permission denied"),
        ("rspec", "LoadError:\n  cannot load such file -- pg", "LoadError: cannot load such file -- pg"),
        ("cat a b", "quagga failed\ncat: b: No such file\nquagga", "cat: b: No such file"),
        ("git diff --exit-code", "+raise Error(quagga)\nquagga", None),
    ],
    ids=["pytest", "python", "gcc", "node", "no known word", "many", "secret", "npm", "git", "ruby", "cat", "diff"],
)
def test_of_a_failure_only_the_lines_that_identify_it_are_kept(past, command, output, error):
    assert steps_of(past, (command, 1, output))[0].get("error") == error
    assert not holds(past.home.store.parent, "quagga")


@pytest.mark.parametrize(
    ("command", "output", "has_failed"),
    [
        ("pytest 2>&1 | tail -20", PYTEST, True),
        ("python a.py || true", PYTHON, True),
        ("make; echo $?", GCC, True),
        ("make 2>&1 | tail", "make: *** No rule to make target 'a.h', needed by 'all'.  Stop.", True),
        (
            "gcc a.c 2>&1 | tail",
            "a.c:1:2: fatal error: a.h: No such file\n    1 | #include\ncompilation terminated.",
            True,
        ),
        ("node a.js 2>&1 | head -3", "Error: Cannot find module 'a'\nRequire stack:\n- a.js", True),
        (
            "pip install a 2>&1 | tail",
            "ERROR: No matching distribution found for a\n[notice] A new release is out",
            True,
        ),
        ("pip install a 2>&1 | tail", "ERROR: the quagga has a conflict\nSuccessfully installed a-1.0", False),
        ("pytest 2>&1 | tail -20", "ValueError: the quagga that a test expects\n3 passed in 0.1s", False),
        ("npm run lint | tail", "1:7  warning  quagga\n\u2716 1 problem (0 errors, 1 warning)", False),
        ("uv run pytest 2>&1 | tail", "bash: line 1: uv: command not found", True),
        ("uv run pytest 2>&1 | tail", "zsh:1: command not found: uv", True),
        ("tsc 2>&1 | tail", "/bin/sh: 1: tsc: not found", True),
        (".venv/bin/pytest 2>&1 | tail", "bash: .venv/bin/pytest: No such file or directory", True),
        ("python -m pytest 2>&1 | tail", "/usr/bin/python: No module named pytest", True),
        ("pytest", PYTEST, False),
        ("set -o pipefail; pytest | tail", PYTEST, False),
        ("docker logs api | tail", PYTHON, False),
        ("pytest | tail; cat old.log", PYTEST, False),
        ("pytest -q | tail -1", "1 failed in 0.1s", True),
        ("pytest\ndocker logs api", "quagga failed\n2 errors", False),
        ('print(open("a.py").read())\nprint(1)', "# 3 failed attempts\nclass QuaggaError: quagga\n1 error", False),
        ("python staff.py | tail", "EMP1042 quagga", False),
        ("ruff check --fix | tail", "Found 3 errors (3 fixed, 0 remaining).", False),
        ("npx jest 2>&1 | tail", "  \u2713 3 failed logins lock the quagga", False),
    ],
)
def test_a_failure_that_the_exit_code_hides_is_known_by_a_builds_own_word(past, command, output, has_failed):
    (step,) = steps_of(past, (command, 0, output))
    assert (step["exit"], "error" in step, holds(past.home.store.parent, "quagga")) == (0, has_failed, False)


def test_a_turn_says_how_many_steps_it_left_out(past):
    steps = steps_of(past, *((f"step {number}",) for number in range(MOST_STEPS + 5)))
    assert (len(steps), steps[0]["command"], steps[-1]["command"]) == (MOST_STEPS, "step 0", f"step {MOST_STEPS + 4}")
    assert "5 steps were left out." in past.run(f"show {stored_turns(past.home)[0].id}")


def test_the_work_is_found_exported_and_forgotten_with_its_turn(past, home):
    rows = past.session("claude").prompt("Do it", gitBranch="okapi").run("make", 2, "error: ECONNRESET from the quagga")
    rows.run("pytest | tail", 0, PYTEST)
    rows.change(home.path / "src/ledger.py").run("make").answer("Done.").stop()
    (before,) = past.shown()
    for word in ("econnreset", "src/ledger.py", "okapi"):
        assert word in past.run(f"search {word}").partition("work: ")[2].lower()
    steps = "    ran: pytest | tail  (exit 0)\n    changed: src/ledger.py\n    ran: make  (exit 0)"
    assert f"fix for: error: ECONNRESET from the quagga\n{steps}" in past.run(f"show {before['id']}")

    past.run("export all.jsonl")
    for line in (home.path / "all.jsonl").read_text().splitlines():
        jsonschema.validate(json.loads(line), read_json(ROOT / "schemas/memory-export.schema.json"))
    past.run("erase --all --yes")
    assert not holds(home.store.parent, "quagga")
    past.run("import all.jsonl --erased")
    assert past.shown() == [before]
    past.run("forget --matching quagga --yes")
    assert (past.imported(), holds(home.store.parent, "quagga")) == ([], False)


def test_without_store_work_neither_a_session_nor_an_export_brings_any(past, home):
    past.session("claude").prompt("Do it").run("make quagga").answer("Done.").stop()
    past.imported()
    past.run("export all.jsonl")
    past.configure("claude", store_work=False)
    past.run("erase --all --yes")
    past.run("import all.jsonl --erased")
    past.session("claude", clock=lambda: 4e9).prompt("Again").run("make quagga").answer("Done.").stop()
    assert (len(past.imported()), holds(home.store.parent, "quagga")) == (2, False)


@pytest.mark.parametrize("work", [[], {"steps": [1]}, {"steps": [{"command": "a"}]}, {"branch": 1}, {"more": 1}])
def test_an_export_with_malformed_work_is_refused(past, home, work):
    steps_of(past, ("make",))
    past.run("export all.jsonl")
    header, turn, end = map(json.loads, (home.path / "all.jsonl").read_text().splitlines())
    write(home.path / "all.jsonl", "".join(f"{json.dumps(one)}\n" for one in (header, {**turn, "work": work}, end)))
    assert "has no valid work" in past.run("import all.jsonl")


@pytest.mark.parametrize(
    ("failed", "later", "is_fix"),
    [
        ("npm install", "npm install --legacy-peer-deps", True),
        ("cd web && npm run test 2>&1 | tail -5", "CI=1 npm test", True),
        ("python -m pytest -x tests/a.py::test_b", "uv run pytest tests/a.py", True),
        ("pytest tests/a.py", "pytest", True),
        ("pip install ledger", "pip3 install ledger==1.2", True),
        ("make", "make -j 4 CC=gcc", True),
        ("sh build.sh", "./build.sh", True),
        ("docker build -t app .", "docker build -t app:test .", True),
        ("./run.sh", "chmod +x run.sh && ./run.sh", True),
        ("pytest", "pytest tests/named.py", True),
        ("pytest", "pytest 2>&1 | tail -5", True),
        ("./prepare\n./deploy", "./prepare\n./deploy", True),
        ("git pull", "git stash && git pull", True),
        ("pytest", "git stash && pytest; git stash pop", False),
        ("pytest", "pytest -k other", False),
        ("pytest", "pytest --version", False),
        ("git commit -m a", "git commit --no-verify -m a", False),
        ("cd api && npm test", "cd web && npm test", False),
        ("make -C api test", "make -C web test", False),
        ("make -C api test", "make -C ./api test", True),
        ("cd api && make test", "make -C api test", True),
        ("tsc", "tsc -p .", True),
        ("npm test -w api", "npm test --workspace=web", False),
        ("pytest", "pytest -m 'not db'", False),
        ("pytest tests/a.py", "pytest --collect-only tests/a.py", False),
        ("make", "make -n", False),
        ("pytest", "pytest -n 4", True),
        ("gcc a.c", "gcc -c a.c", False),
        ("git commit -m a", "git commit -m b", True),
        ("pytest", "bash -c 'pytest -x'", True),
        ("pytest", "bash -c 'pytest > log' || true", False),
        ("ruff check && pytest", "pytest", False),
        ("pytest", "pytest > log 2>&1; tail log", False),
        ("pytest", "pytest | tail; git status", False),
        ("git push", "git push 2>&1 | tail -1", False),
        ("python a.py", "python a.py >/dev/null 2>&1 || true", False),
        ("pytest tests/a.py", "pytest tests/b.py", False),
        ("pytest", "pytest tests/b.py", False),
        ("git push", "git status", False),
        ("npm run build", "npm run lint", False),
        ("python a.py", "python b.py", False),
        ("ls nowhere", "ls", False),
    ],
)
def test_a_failure_is_mended_by_the_same_command_or_its_like(past, failed, later, is_fix):
    steps_of(past, (failed, 1, "error: no tests/named.py"), ("touch between",), (later,))
    assert bool(past.shown()[0].get("fixes")) == is_fix


@pytest.mark.parametrize(
    ("between", "is_fix"),
    [
        (["sed -i s/a/b/ a.py"], True),
        (["echo A=1 > .env"], True),
        (["cat a.py", "git status", "git log | head"], False),
        (["git stash"], False),
        (["pytest 2>&1 | grep -c ledger"], False),
    ],
)
def test_a_command_that_passes_after_mere_looking_was_not_mended(past, between, is_fix):
    steps_of(past, ("pytest", 1, PYTHON), *zip(between), ("pytest 2>&1 | tail",))
    assert bool(past.shown()[0].get("fixes")) == is_fix


@pytest.mark.parametrize(
    ("failed", "later", "is_fix"),
    [
        (("tsc", 2), ("tsc | head -3", 0, "Compiling\nDone"), True),
        (("tsc", 2), ("tsc | head -n 2", 0, "Compiling\nStill compiling"), False),
        (("tsc | grep error", 0), ("tsc | grep error", 1, ""), True),
        (("tsc", 2), ("tsc | grep Done", 1, ""), False),
        (("tsc", 2), ("tsc | grep warning", 0, "1 warning"), False),
        (("pytest", 2), ("timeout 9 pytest | tail", 0, "..."), False),
        (("cargo build", 2), ("timeout 300 cargo build | tail", 0, "Finished"), True),
        (("pytest", 2), ("timeout 9 pytest | tail", 0, "2 passed in 1s"), True),
        (("tsc", 2), ("tsc | wc -l", 0, "7"), False),
        (("tsc", 2), ("npm ls | head -1 && npm i | grep added; tsc | tail", 0, "shop\nadded 1"), True),
        (("pip install a", 1), ("pip install a | tail -1", 0, "hint: See PEP 668."), False),
        (("pip install a", 1), ("pip install a | tail -1", 0, "Successfully installed a-1.0"), True),
    ],
)
def test_output_that_a_filter_has_cut_shows_a_success_only_if_it_would_show_the_error(past, failed, later, is_fix):
    steps_of(past, (*failed, "a.ts(1,9): error TS2304: Cannot find name 'ledger'."), ("touch between",), later)
    assert bool(past.shown()[0].get("fixes")) == is_fix


@pytest.mark.parametrize(
    ("between", "is_fix"),
    [("cd ../web", False), ("cd ../api", True), ("(cd ../lib && make)", True), ("cd ../lib && make && cd -", True)],
)
def test_a_pass_counts_only_where_the_shell_has_stayed(past, between, is_fix):
    steps_of(past, ("cd api",), ("pytest", 1, PYTHON), (between,), ("(cd .. && git fetch)",), ("pytest",))
    assert bool(past.shown()[0].get("fixes")) == is_fix


@pytest.mark.parametrize(
    ("back", "is_fix"), [("git checkout feature", False), ("git stash", True), ("cd ../web", True)]
)
def test_an_error_that_is_back_in_the_same_turn_was_not_mended(past, back, is_fix):
    steps_of(past, ("cd api && pytest", 1, PYTHON), ("git checkout main",), ("pytest",), (back,), ("pytest", 1, PYTHON))
    assert bool(past.shown()[0].get("fixes")) == is_fix


def test_a_fix_spans_the_turns_of_one_session_and_goes_with_either(past, home):
    past.session("codex").prompt("Elsewhere").run("make", 2, "error: the okapi").answer("It fails.").stop()
    rows = past.session("codex").prompt("Build").run("make", 2, "error: the quagga").run("make", 2, "error: the quagga")
    rows.answer("It fails.").stop().prompt("Install").run("apt-get install libfoo").answer("Done.").stop()
    past.imported()
    rows.prompt("Again").change(home.path / "Makefile").run("make").run("flaky", 1, "error").run("flaky").answer(
        "Built."
    ).stop()
    (fix,) = past.shown()[-1]["fixes"]
    between = [{"command": "apt-get install libfoo", "exit": 0}, {"changed": "Makefile"}]
    assert (fix["signature"], fix["between"]) == ("error: the quagga", between)
    past.run("forget --matching libfoo --yes")
    assert past.shown()[-1]["fixes"][0]["between"] == between[1:]
    past.run("forget --matching quagga --yes")
    assert "fixes" not in past.shown()[-1]


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ("{} connect ECONNREFUSED", "2026-01-02T03:04:05.678Z", "2026-11-12T13:14:15.000Z"),
        ("timed out after {}", "30s", "1.5 s"),
        ("cannot reach {}", "10.0.0.7:5432", "127.0.0.1:6543"),
        ("segfault at {}", "0x7ffd1234", "0x10"),
        ("request {} failed", "0b9f2c1e-7a4d-4e6b-9c3f-2d8e1a5b7c90", "3fa9c2d"),
        ("cannot open {}: denied", "/tmp/pytest-1/a.db", "/private/var/folders/x/y.db"),
        ("src/a.ts{}: error TS2345", "(3,4)", ":17:2"),
        ("src/a.ts{} error TS2345", "(3,4):", ":17:2 -"),
        ("cannot import {}/lib.py", "/home/dev/shop", "/Users/dev/work/shop-hotfix"),
        ("{}:1:10: fatal error: pq.h: No such file or directory", "a.c", "src/db.c"),
        ("{}(1,9): error TS2307: Cannot find module 'zod'", "a.ts", "src/b.ts"),
        ("error: {} undeclared", "'y'", "\u2018y\u2019"),
    ],
)
def test_a_signature_leaves_out_what_differs_from_run_to_run(line, first, second):
    assert signature_of(line.format(first)) == signature_of(line.format(second))


def test_a_signature_keeps_what_tells_errors_apart():
    errors = ["error TS2345", "error TS2322", "HTTP 403", "HTTP 404", "cannot open src/a", "cannot open src/b"]
    assert len(set(map(signature_of, errors))) == len(errors)
