"""Hooks for the proxy."""

import random
import threading
from collections import Counter
from datetime import timedelta
from email.utils import format_datetime, parsedate_to_datetime

from tools.lab.proxy import Drop, refusal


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


def flaky(seed, injected):
    """Fails 15% of requests. The dice depend on the request and its attempt, so threads do not disturb the seed."""
    attempts, lock = Counter(), threading.Lock()

    def hook(request):
        with lock:
            kind = request.command, request.path.partition("?")[0].rpartition("/")[2]
            attempts[kind] += 1
            dice = random.Random(f"{seed}{kind}{attempts[kind]}")
        if dice.random() >= 0.15:
            return None
        fault = dice.choice(["429", "500", "503", "dropped", "lost", "lost behind 502"])
        injected.append(fault)
        if fault.startswith("lost"):
            request.forward()
        if fault in ("dropped", "lost"):
            raise Drop
        return refusal(int(fault[-3:]))

    return hook


def once_after(matches, act, skipping=0):
    """Do something once the server has answered a matching request, and before the client hears of it."""
    lock, seen = threading.Lock(), []

    def hook(request):
        if not matches(request):
            return None
        with lock:
            answer = request.forward()
            seen.append(request.path)
            if len(seen) == skipping + 1:
                act()
        return answer

    return hook


class Later:
    """Adds `seconds` to the server's Date. Above five minutes the engine would not believe it."""

    def __init__(self):
        self.seconds, self.now = 0, None

    def __call__(self, request):
        status, headers, body = request.forward()
        self.now = parsedate_to_datetime(dict(headers)["Date"]) + timedelta(seconds=self.seconds)
        others = [header for header in headers if header[0] != "Date"]
        return status, [*others, ("Date", format_datetime(self.now, usegmt=True))], body
