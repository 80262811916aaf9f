"""How each agent speaks of its model and mode, and of a request that it retries."""

import re
from dataclasses import dataclass
from typing import Any

import msgspec

from kandev.conversations.models import Option, OptionValue
from kandev.core.languages import gettext as _

Json = dict[str, Any]

# Claude Code reports its retries only to a client that asks for them. Other agents ignore this.
SESSION_META = {"claudeCode": {"emitRawSDKMessages": [{"type": "system", "subtype": "api_retry"}]}}
_GEMINI_MODE = re.compile(r"\[MODE_UPDATE\] (\S+)")
_GEMINI_RETRY = re.compile(r"\[Retry \d+/\d+\] (.*)", re.DOTALL)


@dataclass
class Control:
    """An option, and the request that sets it."""

    option: Option
    method: str
    parameter: str
    address: Json

    def request(self, value: str) -> tuple[str, Json]:
        return self.method, {**self.address, self.parameter: value}


def controls_in(answer: Json) -> dict[str, Control]:
    """Config options replace the older `models` and `modes`, which some agents send as well."""
    controls = {}
    if models := answer.get("models"):
        option = _option(models["currentModelId"], models["availableModels"], "modelId")
        controls["model"] = Control(option, "session/set_model", "modelId", {})
    if modes := answer.get("modes"):
        option = _option(modes["currentModeId"], modes["availableModes"], "id")
        controls["mode"] = Control(option, "session/set_mode", "modeId", {})
    for config in reversed(answer.get("configOptions") or []):
        name = config.get("category") or config["id"]
        if name in ("model", "mode") and config.get("type") == "select":
            values = [value for group in config["options"] for value in group.get("options", [group])]
            option = _option(config["currentValue"], values, "value")
            controls[name] = Control(option, "session/set_config_option", "value", {"configId": config["id"]})
    return controls


def _option(current: str, offered: list[Json], key: str) -> Option:
    values = [
        OptionValue(id=value[key], name=value.get("name") or value[key], description=value.get("description"))
        for value in offered
    ]
    # An agent's own settings may name a model that it does not list.
    if current not in [value["id"] for value in values]:
        values.append(OptionValue(id=current, name=current, description=None))
    return msgspec.convert({"current": current, "values": values}, Option)


def mode_in(update: Json) -> str | None:
    match update:
        case {"sessionUpdate": "current_mode_update", "currentModeId": str(mode)}:
            return mode
        case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
            found = _GEMINI_MODE.fullmatch(text)
            return found[1] if found else None
    return None


def retry_in(notification: Json) -> str | None:
    """Why the agent is asking its model again, which it may do for minutes."""
    match notification:
        case {"message": {"subtype": "api_retry", "error_status": 401 | 403}}:
            return _("its key or login was refused")
        case {"message": {"subtype": "api_retry", "error_status": int(status)}}:
            return f"HTTP {status}"
        case {"message": {"subtype": "api_retry"}}:
            return _("no connection")
        case {"update": {"_meta": {"codex": {"error": {"willRetry": True} as error}}}}:
            return str(error.get("additionalDetails") or error.get("message"))
        case {"update": {"sessionUpdate": "agent_thought_chunk", "content": {"text": str(text)}}}:
            found = _GEMINI_RETRY.fullmatch(text)
            return found[1] if found else None
    return None
