"""Lets features above the agents act around a turn.

Each is sent with the task's id and `message_ids`, off the event loop and outside a transaction.
"""

from blinker import Signal

# The agent gets the message once the receivers have returned.
turn_starting = Signal()
# However it ended. A hand-off turn ends when its agent replies, which it may never do.
turn_ended = Signal()
