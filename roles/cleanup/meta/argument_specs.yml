---
# Written by `make specs` from the table of options. Change that, and not this file.
argument_specs:
  main:
    short_description: Run every clean-up on one connection
    description: Reads the variables of each module's role, and registers C(fleetkeep_cleanup_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_modules:
        description:
          - The modules that C(cleanup) runs. Unset means all, less those that no variable tells what to do.
          - An empty or null value fails.
          - The choices are V(job_reaper), V(workload_reaper), V(resource_reaper), V(workload_stopper), V(notebook_ownerref),
            V(driver_pdb), V(workspacekind_sts_metadata), V(namespace_leftovers).
        type: list
        elements: str
      fleetkeep_preview:
        description:
          - True turns check mode on. False never turns it off.
          - An empty or null value fails.
        type: bool
      fleetkeep_approved_dir:
        description:
          - The folder of a preview. Only what it planned is done.
          - An empty or null value fails.
        type: path
      fleetkeep_report_dir:
        description:
          - The run's folder, which holds its results, plans, journals and report. It can be an C(s3://) address.
          - Unset means a folder under C(fleetkeep_report_root) or, without that, under C(fleetkeep-reports).
        type: path
      fleetkeep_report_root:
        description:
          - The folder that holds the runs' folders, or an address such as V(s3://records/fleetkeep). Unset means
            C(fleetkeep-reports) under the working directory.
        type: path
