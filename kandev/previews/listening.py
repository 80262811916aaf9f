"""Keeps a listener on each site that has a preview."""

import asyncio
import importlib
from typing import TYPE_CHECKING

from kandev.core.changes import Topic
from kandev.core.runtime import Runtime
from kandev.previews.models import Site
from kandev.previews.ports import Binding, bindings, wanted_sites

if TYPE_CHECKING:
    from kandev.previews.serving.listener import Listener


async def listen(runtime: Runtime) -> None:
    listeners: dict[Site, Listener] = {}
    try:
        with runtime.watch(Topic.PREVIEWS) as changed:
            while True:
                await changed.wait()
                changed.clear()
                for site in set(listeners) - await runtime.insist(wanted_sites):
                    await listeners.pop(site).close()
                for site, binding in (await runtime.insist(bindings().settle, set(listeners))).items():
                    if site not in listeners:
                        listeners[site] = await _start(runtime, binding)
    finally:
        await asyncio.gather(*(listener.close() for listener in listeners.values()))
        # Through a pause the ports stay bound: visitors wait, and no other program takes one.
        if runtime.stopping.is_set():
            bindings().free()


async def _start(runtime: Runtime, binding: Binding) -> "Listener":
    # aiohttp is slow to import and large: only once there is a preview, and not on the event loop.
    module = await asyncio.to_thread(importlib.import_module, "kandev.previews.serving.listener")
    listener: Listener = module.Listener(runtime, binding.port)
    await listener.start(binding.socket.dup())
    return listener
