"""The agents that Kandev can start: the presets, and what `config.toml` adds or overrides."""

from kandev.agents import config, node
from kandev.agents.agent import Adapter
from kandev.agents.agent import Agent as Agent
from kandev.conversations.models import HANDOFF, UNDECIDED, Session
from kandev.conversations.sessions import create_session
from kandev.core.errors import Invalid, Unavailable
from kandev.core.languages import gettext as _
from kandev.core.schemas import Schema

# Each starts in its mode that asks before acting, which only Gemini CLI would do by itself.
PRESETS = (
    Agent(
        "claude",
        "Claude Code",
        ["claude-agent-acp"],
        package="@agentclientprotocol/claude-agent-acp",
        adapter=Adapter(serves="claude", version="0.117.1"),
        node=22,
        login="claude /login",
        choices={"mode": "default"},
    ),
    Agent(
        "codex",
        "Codex",
        ["codex-acp"],
        package="@agentclientprotocol/codex-acp",
        adapter=Adapter(serves="codex", version="2.14.1"),
        node=22,
        login="codex login",
        choices={"mode": "read-only"},
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        ["gemini", "--acp"],
        package="@google/gemini-cli",
        node=20,
        login="gemini",
        choices={"mode": "default"},
    ),
    Agent(
        "opencode",
        "OpenCode",
        ["opencode", "acp"],
        # It has no mode that asks.
        env={"OPENCODE_PERMISSION": '{"edit": "ask", "bash": "ask", "webfetch": "ask", "websearch": "ask"}'},
        package="opencode-ai",
        login="opencode auth login",
        # Left alone, it sends the prompt to a hosted model of its own choice, even without a login.
        choices={"model": UNDECIDED},
    ),
)


class NewSession(Schema):
    agent: str


def agents() -> dict[str, Agent]:
    return _in_order(config.entries())


def environments() -> list[dict[str, str]]:
    return [agent.env for agent in agents().values()]


def agents_to_list() -> tuple[dict[str, Agent], str]:
    """For pages, which stay readable when `config.toml` is broken: the agents, and what is wrong with it."""
    try:
        return agents(), ""
    except Invalid as error:
        return _in_order({}), str(error)


def _in_order(entries: dict[str, config.Entry]) -> dict[str, Agent]:
    """The user's own, the presets, and last the hand-off, which needs nothing."""
    presets = {agent.id: agent for agent in PRESETS}
    configured = {
        name: config.configured(name, entry, presets.get(name if entry.command else name.lower()))
        for name, entry in entries.items()
    }
    configured = {agent.id: agent for agent in configured.values()}
    handoff = Agent(HANDOFF, _("Hand-off"), [])
    return (
        configured | {name: presets[name] for name in presets if name not in configured} | {HANDOFF: handoff}
    )


def get_agent(agent_id: str) -> Agent:
    known = agents()
    if agent_id not in known:
        raise Invalid(
            _(
                "There is no agent “%(name)s”. Choose one of: %(known)s.",
                name=agent_id[:100],
                known=", ".join(known),
            )
        )
    return known[agent_id]


def default_agent() -> Agent:
    return next(agent for agent in agents_to_list()[0].values() if not obstacle(agent))


def obstacle(agent: Agent) -> str | None:
    """Why the agent cannot start, and the remedy."""
    if not agent.command:
        return None
    if program := agent.program:
        return node.shortfall(agent) if agent.node and node.runs(program) else None
    if agent.installable:
        return _("%(agent)s is here, but Kandev needs its ACP adapter. Install it below.", agent=agent.name)
    install = _("Install it with `npm install -g %(package)s`.", package=agent.pinned_package)
    remedy = install if agent.package else _("Check its command in config.toml.")
    return _("The program %(program)s was not found.", program=agent.command[0]) + " " + remedy


def require_startable(agent: Agent) -> None:
    if problem := obstacle(agent):
        raise Unavailable(problem)


def start_session(task_id: str, agent_id: str) -> Session:
    return create_session(task_id, get_agent(agent_id).id)
