"""Where compiled rules and templates are kept between commands."""

from pathlib import Path

import platformdirs


def user_cache() -> Path:
    """The user's, not a home's: a snapshot can be built without one."""
    return platformdirs.user_cache_path("kandev")
