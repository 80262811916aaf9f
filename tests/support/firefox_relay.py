#!/usr/bin/env python3
"""Starts Firefox for Playwright, and answers the one BiDi command that Firefox ESR does not know yet."""

import asyncio
import json
import os
import re
import sys

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

# Playwright sends it for every new page. The tests leave Firefox's colour scheme as it is.
TOO_NEW = "emulation.setMediaFeaturesOverride"


async def relay(playwright, address):
    async def answers():
        async for frame in firefox:
            await playwright.send(frame)

    async with connect(f"{address}/session", max_size=None, proxy=None, ping_interval=None) as firefox:
        answering = asyncio.create_task(answers())
        async for frame in playwright:
            if (command := json.loads(frame))["method"] == TOO_NEW:
                await playwright.send(json.dumps({"id": command["id"], "type": "success", "result": {}}))
            else:
                await firefox.send(frame)
        answering.cancel()


async def main():
    firefox = await asyncio.create_subprocess_exec(
        os.environ["FIREFOX"], *sys.argv[1:], stderr=asyncio.subprocess.PIPE
    )
    async for line in firefox.stderr:
        if listening := re.fullmatch(r"(WebDriver BiDi listening on) (\S+)\n", line.decode()):
            break
        sys.stderr.buffer.write(line)
    options = {"max_size": None, "compression": None, "ping_interval": None}
    async with serve(lambda client: relay(client, listening[2]), "127.0.0.1", 0, **options) as server:
        print(f"{listening[1]} ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)  # noqa: T201
        await firefox.communicate()


asyncio.run(main())
