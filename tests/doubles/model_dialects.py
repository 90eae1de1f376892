"""A scripted answer as the events of the APIs that Claude Code, Codex and Gemini CLI speak."""

import json
import uuid

_USAGE = {"input_tokens": 10, "output_tokens": 5}


def messages(answer):
    """Anthropic's."""
    start = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": "scripted", "content": [], "usage": _USAGE}
    yield {"type": "message_start", "message": {"type": "message", **start}}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text}
    if answer.tool:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": answer.tool[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer.tool[1])}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if answer.tool else "end_turn"},
        "usage": _USAGE,
    }
    yield {"type": "message_stop"}


def responses(answer):
    """OpenAI's. A tool of an MCP server is named as for Claude Code: mcp__SERVER__TOOL."""
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer.text}]}
    if answer.tool:
        namespace, _separator, name = answer.tool[0].rpartition("__")
        item = {"type": "function_call", "call_id": uuid.uuid4().hex, "name": name}
        item |= {"namespace": namespace.replace("-", "_") or None, "arguments": json.dumps(answer.tool[1])}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def contents(answer):
    """Google's."""
    part = {"functionCall": {"name": answer.tool[0], "args": answer.tool[1]}} if answer.tool else {"text": answer.text}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    # Gemini CLI compacts only if that leaves fewer tokens.
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 50_000, "candidatesTokenCount": 5}}


BY_PATH = {"/v1/messages": messages, "/v1/responses": responses, "streamGenerateContent": contents}
