"""What a running agent offers: its models, modes and slash commands."""

import copy
from dataclasses import dataclass, field

from kandev.agents import dialects
from kandev.agents.dialects import Control, Json
from kandev.conversations.models import Command, Option


@dataclass(frozen=True)
class Report:
    options: dict[str, Option]
    commands: list[Command]
    # What the agent changed by itself, such as its mode once a plan is approved.
    moves: dict[str, str]


@dataclass
class Offer:
    controls: dict[str, Control] = field(default_factory=dict)
    _commands: list[Command] = field(default_factory=list)
    _moves: dict[str, str] = field(default_factory=dict)

    def read(self, answer: Json) -> None:
        self.controls |= dialects.controls_in(answer)

    def follow(self, update: Json, *, in_turn: bool) -> bool:
        """Whether the update was about the offer."""
        before = self._current()
        if update["sessionUpdate"] == "available_commands_update":
            self._commands = list(map(_command, update["availableCommands"]))
        elif update["sessionUpdate"] == "config_option_update":
            self.read(update)
        elif (mode := dialects.mode_in(update)) and self._offers_mode(mode):
            self.controls["mode"].option["current"] = mode
        else:
            return False
        # Between turns nobody approved a change, so the user's choice is put back.
        if in_turn:
            self._moves |= self._current().items() - before.items()
        return True

    def _current(self) -> dict[str, str]:
        return {name: control.option["current"] for name, control in self.controls.items()}

    def _offers_mode(self, mode: str) -> bool:
        values = self.controls["mode"].option["values"] if "mode" in self.controls else []
        return any(value["id"] == mode for value in values)

    def confirm(self, name: str, value: str, answer: Json) -> bool:
        """Whether the option has the value that was asked for. The older requests answer with nothing."""
        self.controls[name].option["current"] = value
        self.read(answer)
        self._moves.pop(name, None)
        return self.controls[name].option["current"] == value

    def take_report(self) -> Report:
        moves, self._moves = self._moves, {}
        options = {name: copy.copy(control.option) for name, control in self.controls.items()}
        return Report(options, self._commands, moves)


def _command(offered: Json) -> Command:
    hint = (offered.get("input") or {}).get("hint", "")
    return Command(name=offered["name"], description=offered["description"], hint=hint)
