"""The lines of a command's output that say why it failed, and never a line of a file that it quotes."""

from __future__ import annotations

import re

from ..shell import lines_let_through, outcome_is_in_output, prints_a_file
from ..store.index.signatures import is_distinctive, signature_of
from ..trouble import names_trouble

_LONGEST_LINE, _LONGEST_SEARCHED, _MOST_RANKED = 4000, 100_000, 50  # which bound the time that it takes

# The patterns are compiled at their first use, which most prompts never come to.
_CLEANING = (
    (r"\x1b\[[0-9;?]*[A-Za-z]", ""),
    (r"(?m)^.*\n(?=[ \t]*\^+$|\nDuring handling of the above)", ""),  # a source line, or an error that was caught
    (r"(?<=cannot find symbol)\n *\^\n +symbol: +", ": "),
    (r"(?m)(?<= error:) \|-\n +|^( *\u25cf .*)\n\n +(?! |\w*Error)", r"\1 "),
    (r"(?m)^([A-Z]{1,5}\d{3,4} .*)\n +--> (\S+)", r"\2: \1"),
    (r"(?m)^( *[\w:]*Error:)\n+ *", r"\1 "),
    (r"(?m)^(thread .* panicked at .*:)\n", r"\1 "),
    (r"(?m)^(--- FAIL: .*)\n +(?=\S+\.go:)", r"\1 "),
)
_EXCEPTION_OR_PLACE = (
    r"(?:E +|Caused by: |Exception in thread \S+ )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)"
    r"|\S+(?::\d+|\(\d+,\d+\))(?::| -) (?:fatal )?error\b|\S+\.\w+:\d+:\d+: "
)
_DIAGNOSIS = (
    rf"{_EXCEPTION_OR_PLACE}|E  +\S|(?:fatal )?error(?:\[\w+\]| TS\d+)?: |fatal: |panic: |thread .* panicked at "
    r"|npm (?:error|ERR!) |\S+: undefined reference|\d+:\d+ +error |Error (?:from server|response from daemon)"
)
_FAILED_TEST = r"FAILED \S+::|(?:ERROR|FAIL): test|--- FAIL: |FAIL +\S+ > |\u25cf (?!Console)|not ok \d"
_FROM_A_PROGRAM = r"[\w./-]+: |npm |(?:error|fatal)\b"
# What a tool quotes of a source file is indented, numbered or marked.
_QUOTED = (
    r"\s+(?!\s|\w*(?:Error|Exception|error)(?::|\[| \[)|FAIL\b|\u25cf|\d+:\d+ +error |! \[)"
    r"|\d+\s*[|+-] |(?!--- FAIL)[-+>|=_]|.{0,99}Traceback \("
)
_OF_NO_FAILURE = (
    r"(?i:\W*(?:warn|deprecat|hint:|note:|help:)|npm warn|\S+ (?:\w*warning|note):)|[#\u2713\u2714] |ok \d"
    r"|\[notice\] |\S+ (?:PASSED|SKIPPED|XFAIL)\b|.* \.\.\. ok$|During handling of the above"
)
# How a tool says that it has failed, whatever the cause.
_VERDICT = (
    r"(?:Found |Tests?(?: Suites| Files)?:? +|=+ |\u2716 )?[1-9]\d* "
    r"(?:(?:failed|failing|errors?)(?:\.?$|, \d| in \d| \| | \(\d+\)| generated| \(.* [1-9]\d* rem)|problems? \([1-9])"
    r"|# fail [1-9]|make(?:\[\d+\])?: \*\*\* .* Error \d|error: (?:could not compile|test failed)|test result: FAILED"
    r"|FAILED \(|FAIL(?:$|\t)|collect2: error|.{0,40}(?:Command failed with exit code|BUILD FAIL|ELIFECYCLE)"
    r"|npm (?:error|ERR!)(?:$| (?:code|path|command|errno|syscall|Lifecycle|workspace|location|A complete log))"
    r"|Node\.js v\d|error: failed to push some refs|fatal: Could not read from remote"
    r"|ERROR: failed to (?:build: failed to )?solve: process|\S*CalledProcessError: |Failed to compile|ERROR in \./"
    r"|error: (?:subprocess-exited-with-error|metadata-generation-failed)|FAILURE: Build failed"
    r"|compilation terminated\.|=+ (?:FAILURES|ERRORS) =|\S+ +: ok=\d.* (?:unreachable|failed)=[1-9]"
    r"|Automatic merge failed"
)
_NEVER_RAN = (
    r"\S+: (?:line \d+: |\d+: )?(?:\S+: (?:command )?not found$|command not found: |No module named |can't open file )"
    r"|\S*sh: (?:line \d+: |\d+: )?\S+: (?:No such file or directory|Permission denied)$"
)
_LAST_WORD = rf"{_EXCEPTION_OR_PLACE}|{_NEVER_RAN}|(?:\[?ERROR\]?|error|fatal)[:!] |\S+: \*\*\* .*Stop\.$"
# The failures of these end in no common way, so each has worked only if it says so.
_SIGNS_OF_SUCCESS = {
    r"pip[\d.]* install": r"Successfully installed|already satisfied|(?:Installed|Audited) \d+ package",
    r"ansible-playbook": r" : ok=\d",
    r"git push": r"(?m)^ +[^! ].* -> |up-to-date|set up to track",
    r"git pull": r"up to date|Fast-forward|Successfully rebased|Merge made|files? changed",
    r"(?<!-)timeout(?= [^|]*test)": r"(?i)\b(?:pass|passed|passing|ok)\b",  # it kills tests that hang without a word
}
_LAST_LINES = 15  # in which a verdict stands


def error_lines(command: str, output: str) -> list[str]:
    """The most telling first. If none names trouble, the last line of all."""
    own, is_marked = _own(_lines_of(output)), re.compile(f"{_DIAGNOSIS}|{_FAILED_TEST}").match
    if prints_a_file(command):
        return list(dict.fromkeys(line for line in own if names_trouble(line) and re.match(_FROM_A_PROGRAM, line)))
    marked = [*dict.fromkeys(filter(is_marked, own))][:_MOST_RANKED]
    marked.sort(key=lambda line: (not is_distinctive(signature_of(line[:200])), not re.match(_DIAGNOSIS, line)))
    named = sorted(filter(names_trouble, own), key=lambda line: not re.match(_FROM_A_PROGRAM, line))
    return list(dict.fromkeys([*marked, *named])) or own[-1:]


def shows_a_hidden_failure(command: str, output: str) -> bool:
    """Of a command that exited with 0, as `pytest | tail` does. Only a build's or a test's own word is taken for it."""
    if not outcome_is_in_output(command):
        return False
    lines = _lines_of(output)
    has_a_verdict = any(re.match(_VERDICT, line.strip()) for line in lines[-_LAST_LINES:])
    last = _own(lines) if lacks_a_verdict(command, output) else _own(lines[-_LAST_LINES:])[-1:]
    return has_a_verdict or any(re.match(_LAST_WORD, line) for line in last)


def lacks_a_verdict(command: str, output: str) -> bool:
    """`head` has cut it off, or a program that would say that it has worked has not."""
    is_cut_off = len(output.splitlines()) >= lines_let_through(command)
    signs = (
        sign for program, sign in _SIGNS_OF_SUCCESS.items() if re.search(rf"\b{program}\b(?!.*(?:;|&&|\n))", command)
    )
    is_unconfirmed = any(not re.search(sign, output) for sign in signs)
    return (is_cut_off or is_unconfirmed) and outcome_is_in_output(command)


def _own(lines: list[str]) -> list[str]:
    """Those that may say why."""
    is_ignored, is_quoted = re.compile(f"{_VERDICT}|{_OF_NO_FAILURE}").match, re.compile(_QUOTED).match
    return [line.strip() for line in lines if not is_quoted(line) and not is_ignored(line.strip())]


def _lines_of(output: str) -> list[str]:
    """Those that are not empty. A message that a tool spreads over two is one."""
    ends = output if len(output) < 2 * _LONGEST_SEARCHED else output[:_LONGEST_SEARCHED] + output[-_LONGEST_SEARCHED:]
    text = "\n".join(line[:_LONGEST_LINE].rstrip() for line in ends.splitlines())
    for pattern, replacement in _CLEANING:
        text = re.sub(pattern, replacement, text)
    return [line for line in text.splitlines() if line.strip()]
