"""What AWX tells a job about itself."""

from __future__ import annotations

from typing import NamedTuple

from .variables import Variables


class AwxJob(NamedTuple):
    number: int
    """The job's own or, for a slice, that of the job that it is a slice of."""
    is_slice: bool

    @classmethod
    def of(cls, variables: Variables) -> AwxJob | None:
        """None outside AWX."""
        # No variable says "slice". AWX runs slices as the steps of a workflow job that has their template's name.
        workflow = variables.text("awx_workflow_job_name")
        is_slice = bool(workflow) and workflow == variables.text("awx_job_template_name")
        number = variables.text("awx_workflow_job_id" if is_slice else "awx_job_id")
        return cls(int(number), is_slice) if number.isdecimal() else None


def sees_part_of_the_fleet(variables: Variables) -> bool:
    """A slice that is launched again belongs to no workflow job. Only its template's variable gives it away."""
    job = AwxJob.of(variables)
    return job is not None and (job.is_slice or variables.text("fleetkeep_awx_slices") not in ("", "1"))
