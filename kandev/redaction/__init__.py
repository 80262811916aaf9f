"""Removes secrets and local paths from text. Pure: text in, text and findings out."""

from kandev.redaction.env_files import is_env_file, names_env_file
from kandev.redaction.env_values import secrets_in_env, secrets_in_environment
from kandev.redaction.redactor import Keyed, Redactor
from kandev.redaction.spans import Finding, Redacted

__all__ = [
    "Finding",
    "Keyed",
    "Redacted",
    "Redactor",
    "is_env_file",
    "names_env_file",
    "secrets_in_env",
    "secrets_in_environment",
]
