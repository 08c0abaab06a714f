"""What one module's run on one host leaves in the run's folder, for the report, an approval or an undo."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
from dataclasses import dataclass

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.json_files import write_json
from ...module_utils._engine.result import Result
from .folders import RunFolder, with_parent


@dataclass
class Record:
    folder: RunFolder | None
    """None leaves nothing."""
    host: str
    label: str
    """Names the files, and the report's column."""
    check_mode: bool

    def file_options(self, options: Json, *, plan: bool) -> Json:
        """The options, with the folder's files wherever the user chose no other."""
        if not self.folder:
            return options
        files = {"plan_out": self.folder.plan(self.host, self.label)} if plan else {}
        if not self.check_mode:
            files["journal"] = self.folder.journal(self.host, self.label)
        defaults = {name: with_parent(path) for name, path in files.items() if name not in options}
        saved = with_parent(self.folder.result(self.host, self.label))
        with contextlib.suppress(FileNotFoundError):
            os.unlink(saved)
        return {**options, **defaults, "result_file": saved}

    def complete(self, result: Json, module: str, copy: str | None) -> Json:
        """After the module has run. `copy` is the user's own `result_file`."""
        if not self.folder:
            return result
        saved = self.folder.result(self.host, self.label)
        if not os.path.exists(saved):
            self.instead(failure=str(result.get("msg")))
        elif self.label != module:
            with open(saved, encoding="utf-8") as file:
                write_json(saved, "result_file", {**json.load(file), "module": self.label})
        try:
            if copy:
                shutil.copy(saved, copy)
        except OSError as error:
            return {**result, "failed": True, "msg": f"Cannot write `result_file` {copy}: {error.strerror}."}
        return result

    def instead(self, *, failure: str | None = None, warning: str | None = None) -> Json:
        """The result of a module that did not run, or not to its end."""
        result = Result(self.label, self.check_mode, failure=failure)
        if warning:
            result.plan.notes.append(warning)
            result.plan.warnings.append(warning)
        if self.folder:
            # The failure that brought us here says more than that this cannot be written either.
            with contextlib.suppress(*([Failure] if failure else [])):
                result.save(with_parent(self.folder.result(self.host, self.label)))
        return result.for_ansible(0, with_diff=False)
