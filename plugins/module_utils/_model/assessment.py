"""What both the rules and the report know about an assessment."""

from __future__ import annotations

DAYS = (1, 7, 30, 90)
"""The TTLs that are compared. The starter policy has the first."""

IDLE_TIMES = ("2 hours", "8 hours", "3 days")
"""The same, for `idle`."""

FINISHED_WORK = ("job_reaper", "workload_reaper")
