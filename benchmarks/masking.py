"""The masker beside detect-secrets: what each misses, what each touches, and how the masker's time grows."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

from dkg_fleet.capture.masking import masked

from benchmarks.masking_held_out import HELD_OUT, HELD_OUT_WORK
from tests.support.credentials import HARMLESS, SECRETS, filled

ROOT = Path(__file__).parent.parent
SAMPLES = 5
# Each is repeated to fill a text, so that some pattern starts again and again, or runs on and then fails.
HOSTILE = [
    *("a", "A1", " ", "\n", "\\n", "0", "ab/", "a.", "eyJaaaaaaaaa.", "sk-", "1:A", "hooks.slack.com/services/"),
    *("password", "password=", "password=$", "key=", 'password="', "password is ", "password: |\n", "<password>"),
    *("--password ", "key ", "://a:", "://a:b@", "curl ", "curl -u ", "mysql -p", "echo a", "Cookie: a=", "Bearer "),
    *("authorization: ", "-----BEGIN PRIVATE" + " KEY-----\n", "a\n-----END PRIVATE KEY-----", "Private-Lines: 1\na"),
    *("-----BEGIN CERTIFICATE-----", "zoo ", "seed ", "[1,", "hash " + "ab" * 32 + " ", "aZ3kQ9xW7vB1mN5cJ8pL2 "),
    *("DB_PASS '", "PASSPHRASE=a b ", "net user ", "sqlplus a/", "lftp -u a,", "mysqladmin ", "identified by '"),
    *("['mysql', ", "['a', '-pa'", "a//a:"),
    *("backup codes 123456 ", "key was " + "ab" * 20 + " "),
    *("\u5bc6\u7801", "\u5bc6\u7801\u662f", "senha:", "senha: '", "mdp est ", "clave=a"),
]
HOSTILE_LEADS = ["", "password=", "Cookie: a=", "-----BEGIN PRIVATE" + " KEY-----\n"]


def scanned(program: str, folder: Path, names: list[str]) -> dict[str, set[int]]:
    """The lines that detect-secrets reports in each file."""
    command = [program, "--cores", "1", "scan", "--no-verify", "--all-files", *names]
    results = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)["results"]
    return {name: {finding["line_number"] for finding in findings} for name, findings in results.items()}


def leaks(text: str, secrets: list[str]) -> bool:
    """Any eight characters of a secret that stay are a leak."""
    result = masked(text, [])
    return any(secret[at : at + 8] in result for secret in secrets for at in range(max(1, len(secret) - 7)))


def compare(title: str, shapes: list[str], program: str) -> None:
    samples = [(shape, *filled(shape, seed)) for shape in shapes for seed in range(1, SAMPLES + 1)]
    with tempfile.TemporaryDirectory() as folder:
        for number, (_shape, text, _secrets) in enumerate(samples):
            Path(folder, f"{number}.txt").write_text(text + "\n")
        reported = len(scanned(program, Path(folder), ["."]))
    if shapes is HARMLESS:
        ours, theirs = [shape for shape, text, _secrets in samples if masked(text, []) != text], reported
    else:
        ours, theirs = [shape for shape, text, secrets in samples if leaks(text, secrets)], len(samples) - reported
    print(f"{title}, {len(shapes)} shapes, {len(samples)} texts: masker {len(ours)}, detect-secrets {theirs}")
    for shape in dict.fromkeys(ours):
        print(f"    {ours.count(shape)} of {shape!r}")


def touched(title: str, paths: list[Path]) -> None:
    lines = changed = 0
    for path in paths:
        text = path.read_text(errors="replace")
        kept = set(masked(text, []).split("\n"))
        lines += text.count("\n")
        changed += sum(line not in kept for line in text.split("\n"))
    print(f"Lines touched, {title}: {changed} of {lines}, {changed / lines:.2%}")


def seconds(text: str, repeat: int) -> float:
    return min(timeit.repeat(lambda: masked(text, []), timer=time.process_time, number=1, repeat=repeat))


def speed() -> None:
    prose, code = (ROOT / "README.md").read_text(), (ROOT / "plugins/module_utils/_shared/disk.py").read_text()
    turn = (prose[:2000] + code)[:3000]
    print(f"A turn of 3 kB: {seconds(turn, 20) * 1000:.1f} ms")
    print(f"The same with a secret: {seconds(turn + filled(' DB_PASS=~{letters}')[0], 20) * 1000:.1f} ms")
    inputs = [(lead, unit) for lead in HOSTILE_LEADS for unit in HOSTILE if not lead or len(unit) <= 2]
    rows = []
    for lead, unit in inputs:
        small, large = (seconds(lead + unit * (size // len(unit)), 1) for size in (8_000, 32_000))
        rows.append((large / small, large, lead + unit))
    growth, _time, text = max(rows)
    print(f"Of {len(rows)} hostile texts, four times the length costs at most {growth:.1f} times: {text!r}")
    _growth, slowest, text = max(rows, key=lambda row: row[1])
    print(f"The slowest at 32 kB takes {slowest:.2f} s: {text!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detect-secrets", default="detect-secrets", metavar="PROGRAM")
    program = parser.parse_args().detect_secrets
    compare("Missed, built for", [shape for kind in SECRETS.values() for shape in kind], program)
    compare("Missed, held out", HELD_OUT, program)
    compare("Missed, held out, of a turn's work", HELD_OUT_WORK, program)
    compare("Harmless but touched", HARMLESS, program)
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    touched("this repository", [ROOT / name for name in tracked if (ROOT / name).is_file()])
    packages = next((ROOT / ".build/hermes/lib").glob("*/site-packages"))
    touched("third-party code", sorted(packages.rglob("*.py"))[::25])
    touched("third-party READMEs", sorted(packages.glob("*/METADATA")))
    speed()


if __name__ == "__main__":
    main()
