"""What both the rules and the report know about an assessment."""

from __future__ import annotations

DAYS = (1, 7, 30, 90)
"""The TTLs that are compared. The starter policy has the first."""
FINISHED_WORK = ("job_reaper", "workload_reaper")
