"""A Hermes plugin: a chat platform whose messages are files in a profile's testchat/. See `Hermes.chat`."""

import asyncio
import json


def register(ctx):
    from gateway.config import Platform
    from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult
    from hermes_constants import get_hermes_home

    class Adapter(BasePlatformAdapter):
        def __init__(self, config):
            super().__init__(config, Platform("testchat"))
            self._folder = get_hermes_home() / "testchat"
            self.gateway_runner = None  # Hermes fills it in

        async def connect(self, **_):
            self._mark_connected()
            self._polling = asyncio.create_task(self._poll())
            return True

        async def disconnect(self):
            self._polling.cancel()

        async def send(self, chat_id, content, *_, **__):
            return SendResult(success=True, message_id="sent")

        async def get_chat_info(self, chat_id):
            return {"name": chat_id}

        async def _poll(self):
            while self.gateway_runner._startup_restore_in_progress:  # until then a message is only queued
                await asyncio.sleep(0.05)
            while True:
                for path in self._folder.glob("*.json"):
                    message = json.loads(path.read_text())
                    source = self.build_source(**message.pop("source"))
                    await self._message_handler(MessageEvent(source=source, message_id=path.stem, **message))
                    path.rename(path.with_suffix(".done"))
                await asyncio.sleep(0.05)

    ctx.register_platform("testchat", "Test chat", Adapter, lambda: True)
