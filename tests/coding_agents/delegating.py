"""What a model calls, in each agent, to start a sub-agent and to report as one."""

from tests.doubles.model import Answer

TASK = "Count the files."
SPAWN = {
    "claude": ("Agent", {"description": "Count", "prompt": TASK, "run_in_background": False}),
    "claude in the background": ("Agent", {"description": "Count", "prompt": TASK, "run_in_background": True}),
    "codex": ("multi_agent_v1__spawn_agent", {"message": TASK, "fork_context": True}),
    "gemini": ("invoke_agent", {"agent_name": "generalist", "prompt": TASK}),
    "copilot": ("task", {"description": "Count", "prompt": TASK, "agent_type": "general-purpose", "name": "counter"}),
    "opencode": ("task", {"description": "Count", "prompt": TASK, "subagent_type": "general"}),
    "hermes": ("delegate_task", {"goal": TASK}),
}
REPORT = {"gemini": Answer(tool=("complete_task", {"result": {"response": "There are nine."}}))}
