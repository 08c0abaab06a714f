"""Hooks for the proxy."""

import threading


def once_before(matches, act):
    """Do something just before the first matching request reaches the server. Others that match wait for it."""
    lock, pending = threading.Lock(), [act]

    def hook(request):
        if matches(request):
            with lock:
                if pending:
                    pending.pop()()

    return hook


def before_first_write(act):
    return once_before(lambda request: request.is_write, act)
