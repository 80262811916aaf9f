"""Relaxes a page's Content-Security-Policy by what the bridge needs, and no more."""

from kandev.previews.models import Kind
from kandev.previews.serving.assets import PREFIX
from kandev.previews.serving.visits import PageVisit

Directives = dict[str, list[str]]

# Kandev says who may frame a preview, and its listeners speak plain HTTP.
_DROPPED = ("frame-ancestors", "upgrade-insecure-requests")
STRICT_DYNAMIC = "'strict-dynamic'"


def relaxed(header: str, visit: PageVisit) -> str:
    return ", ".join(filter(None, (_relaxed_policy(policy, visit) for policy in header.split(","))))


def _relaxed_policy(policy: str, visit: PageVisit) -> str:
    directives = _parse(policy)
    _follow_the_app(directives, visit)
    own_files = "'self'" if "[" in visit.origin else visit.origin + PREFIX
    scripts = "script-src-elem" if "script-src-elem" in directives else "script-src"
    # 'strict-dynamic' ignores addresses. Anywhere else a nonce would switch 'unsafe-inline' off.
    strict = STRICT_DYNAMIC in map(str.lower, _sources(directives, scripts) or [])
    _allow(directives, scripts, f"'nonce-{visit.port.lease}'" if strict else own_files)
    _allow(directives, "img-src", "data:", "blob:")
    if visit.port.kind == Kind.FILES:
        _allow(directives, "connect-src", own_files.replace("http", "ws", 1))
    return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())


def _parse(policy: str) -> Directives:
    directives: Directives = {}
    for name, *sources in filter(None, map(str.split, policy.split(";"))):
        if name.lower() not in _DROPPED:
            directives.setdefault(name.lower(), sources)
    return directives


def _follow_the_app(directives: Directives, visit: PageVisit) -> None:
    """A policy that spells out the app's own origin means the page's, which is now the listener's."""
    app = visit.port.target.partition("://")[2]
    for sources in directives.values():
        for scheme, _slashes, place in [source.rpartition("://") for source in sources]:
            if app and f"{place}/".startswith(f"{app}/"):
                own_scheme = "ws" if scheme.startswith("ws") else "http"
                sources.append(f"{own_scheme}://{visit.request.host}{place.removeprefix(app)}")


def _sources(directives: Directives, name: str) -> list[str] | None:
    return directives.get(name, directives.get("default-src"))


def _allow(directives: Directives, name: str, *wanted: str) -> None:
    sources = _sources(directives, name)
    if sources is not None:
        kept = [source for source in sources if source.lower() != "'none'"]
        directives[name] = list(dict.fromkeys([*kept, *wanted]))
