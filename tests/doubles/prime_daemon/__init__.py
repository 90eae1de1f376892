"""Prime Agent's daemon, on a socket of its own, with sessions that ask a scripted model.

    with PrimeDaemon(home.agent_dir, model) as daemon:   # or version="0.10"
        session = daemon.open_session()                   # as if a terminal had started
        session.type("Hello")                             # also .interrupt(), .renew() for /new, .kill(), .stop()
        daemon.commands                                   # all that clients have sent

As 0.8 it is held to recordings of the real daemon by test_prime_daemon.py. As 0.10 it does what was read from that
release's source or reported of it, and no recording bears that out:

- Deltas are merged, `meta.sequence` has gaps, `text_start` and `text_end` are missing, and a prompt is a string.
- The command fails for an aborted or failed turn, with the provider's text.
- `agent_end` has no `messages` and may have `aborted`. A refused request gives only a `turn_end` with `error`.
- With `session.follow_up_mode = "all"`, queued prompts share one run.
- A plain prompt queues while the session is busy.
- `session.finish_background_cell()` starts a run with no user message; a retry is preceded by a custom message.
- HTTP 429 from the model parks the session.
- Attaching to a stopped session starts it again, and /new sends no `session_replaced`.
"""

from .server import PrimeDaemon

__all__ = ["PrimeDaemon"]
