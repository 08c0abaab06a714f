"""The one table of options. Argument specs, variables, role specs, documentation and the schema come from it."""

from __future__ import annotations

from . import controller, reapers, repairs, stopper
from .option import Options, by_name

CLUSTER_MODULES: dict[str, Options] = {
    "job_reaper": by_name(*reapers.JOB_REAPER),
    "workload_reaper": by_name(*reapers.WORKLOAD_REAPER),
    "resource_reaper": by_name(*reapers.RESOURCE_REAPER),
    "workload_stopper": by_name(*stopper.WORKLOAD_STOPPER),
    "notebook_ownerref": by_name(*repairs.NOTEBOOK_OWNERREF),
    "driver_pdb": by_name(*repairs.DRIVER_PDB),
    "workspacekind_sts_metadata": by_name(*repairs.WORKSPACEKIND_STS_METADATA),
    "namespace_leftovers": by_name(*repairs.NAMESPACE_LEFTOVERS),
    "wake": by_name(*stopper.WAKE),
    "undo": by_name(*repairs.UNDO),
    "restore": by_name(*repairs.RESTORE),
}
ON_A_CLUSTER = {**CLUSTER_MODULES, "why": by_name(*controller.WHY)}
WITH_VARIABLES = {**ON_A_CLUSTER, "report": by_name(*controller.REPORT), "history": by_name(*controller.HISTORY)}
"""Each of their options is the variable `fleetkeep_<module>_<option>`."""
MODULES: dict[str, Options] = {
    **WITH_VARIABLES,
    "role": by_name(*controller.ROLE),
    "rollout": by_name(*controller.ROLLOUT),
    "validate": {},
}
SHARED = by_name(
    *controller.OF_THE_RUN,
    *(option for options in WITH_VARIABLES.values() for option in options.values() if option.shared),
)
"""The variables `fleetkeep_<name>`."""
VARIABLES = {
    **{f"fleetkeep_{name}": option for name, option in SHARED.items()},
    **{
        f"fleetkeep_{module}_{name}": one for module, options in WITH_VARIABLES.items() for name, one in options.items()
    },
}
