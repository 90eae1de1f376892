"""What the person typed, out of the message that Hermes made of it. Hermes itself takes a skill's text out."""

from __future__ import annotations

_NOTE_OPENINGS = (
    "[Replying to: ",
    "[Replying to your previous message: ",
    "[Triggering message id: ",
    *(f"[The user sent {kind}" for kind in ("a document", "a text document", "a video", "an audio file", "an image")),
)
_AFTER_A_CHANNELS_HISTORY = "\n\n[New message]\n"
_BEFORE_REFERENCES = ("\n\n--- Context Warnings ---\n", "\n\n--- Attached Context ---\n")


def typed_text(message: str) -> str:
    message = f"\n\n{message}"  # a message of references alone starts with their heading
    for heading in _BEFORE_REFERENCES:
        message = message.partition(heading)[0]
    message = message.removeprefix("\n\n").split(_AFTER_A_CHANNELS_HISTORY, 1)[-1]
    start = 0
    while message.startswith(_NOTE_OPENINGS, start) and (end := message.find("]\n\n", start)) >= 0:
        start = end + len("]\n\n")
    return message[start:]
