"""The order of the writes for one kind."""

POLICY = 0
BINDING = 1
"""Only a superuser may create a binding whose policy does not exist."""
EARLY = 2
"""StatefulSets that lose keys, while the kind or the ledger still records that those were ours."""
KIND = 3
"""The kind and the policy's ledger."""
LATE = 4
"""StatefulSets that only gain keys, which a controller would take away if the kind lacked them."""
