---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release, with five clean-ups, undo, their roles and
        playbooks, a kubeconfig inventory and reports.
    fragments:
      - first.yml
    modules:
      - description: Protect Spark drivers from node drains
        name: driver_pdb
        namespace: ''
      - description: Delete finished Jobs that have outlived their TTL
        name: job_reaper
        namespace: ''
      - description: Explain and clear what deleted namespaces leave behind
        name: namespace_leftovers
        namespace: ''
      - description: Give Kubeflow Notebooks' children their owner reference back
        name: notebook_ownerref
        namespace: ''
      - description: Write the report of a fleet run
        name: report
        namespace: ''
      - description: Run one of the collection's modules from its role's variables
        name: role
        namespace: ''
      - description: The steps of the collection's playbooks
        name: rollout
        namespace: ''
      - description: Revert the patches and creations of a journaled run
        name: undo
        namespace: ''
      - description: Label and annotate the StatefulSets of Kubeflow Workspaces
        name: workspacekind_sts_metadata
        namespace: ''
    plugins:
      inventory:
        - description: Make a host of each context in kubeconfig files
          name: kubeconfig
          namespace: null
      lookup:
        - description: The hosts and batches of the collection's playbooks
          name: play
          namespace: null
    release_date: '2026-12-25'
