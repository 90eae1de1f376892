"""What the person typed, of a message that Hermes has added to or made up."""

from __future__ import annotations

DELEGATION = "[ASYNC DELEGATION "
BACKGROUND_COMMAND = "[IMPORTANT: Background process "
SENT_BACK = ("[System: ", "[Continuing toward ")
SUMMARY = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[Your active task list was preserved", "[IMPORTANT: MCP ")

_NOTE_OPENINGS = (
    "[Replying to: ",
    "[Replying to your previous message: ",
    "[System note: ",
    "[Note: model was just switched ",
    "[Triggering message id: ",
    *(f"[The user sent {kind}" for kind in ("a document", "a text document", "a video", "an audio file", "an image")),
)
_AFTER_A_CHANNELS_HISTORY = "\n\n[New message]\n"
_BEFORE_REFERENCES = ("\n\n--- Context Warnings ---\n", "\n\n--- Attached Context ---\n")
_SKILL = '[IMPORTANT: The user has invoked the "'
_AFTER_A_SKILL = "The user has provided the following instruction alongside the skill invocation: "
_BEFORE_A_BUNDLE = "\nUser instruction: "


def typed_text(message: str) -> str:
    if message.startswith(_SKILL):
        return _instruction_in(message) or "/" + message.removeprefix(_SKILL).partition('"')[0].lstrip("/")
    message = f"\n\n{message}"  # a message of references alone starts with their heading
    for heading in _BEFORE_REFERENCES:
        message = message.partition(heading)[0]
    message = message.removeprefix("\n\n").split(_AFTER_A_CHANNELS_HISTORY, 1)[-1]
    start = 0
    while message.startswith(_NOTE_OPENINGS, start) and (end := message.find("]\n\n", start)) >= 0:
        start = end + len("]\n\n")
    return message[start:]


def _instruction_in(message: str) -> str:
    if " skill bundle," in message.partition("\n")[0]:
        return message.partition(_BEFORE_A_BUNDLE)[2].partition("\n\n[Loaded as part of the ")[0].strip()
    _body, found, instruction = message.rpartition(_AFTER_A_SKILL)
    return found and instruction.partition("\n\n[Runtime note:")[0].strip()
