# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import json

from ..module_utils._options.documentation import documented
from ..module_utils._options.table import MODULES


class ModuleDocFragment:
    """`fleetkeep.k8s.options.<module>` is that module's part of the table of options."""


for _name, _options in MODULES.items():
    setattr(ModuleDocFragment, _name.upper(), json.dumps({"options": {n: documented(o) for n, o in _options.items()}}))
