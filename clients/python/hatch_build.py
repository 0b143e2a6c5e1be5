"""Compiles the contract while the package is built, so that its user runs no protoc."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CONTRACT = "sudoku/v1/sudoku.proto"


# Releases of hatchling differ in the number of type arguments.
class CompileContract(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source distribution carries its own copy.
        protos = root / "proto" if (root / "proto").is_dir() else root / "../../proto"
        if not (protos / CONTRACT).is_file():
            raise FileNotFoundError(f"no proto/{CONTRACT}: build inside a checkout of sudokud")
        self.out = Path(tempfile.mkdtemp())
        if self.target_name == "sdist":
            build_data["force_include"][str(protos / CONTRACT)] = f"proto/{CONTRACT}"
            return

        outputs = [f"--descriptor_set_out={self.out / 'contract.binpb'}", f"--pyi_out={self.out}"]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={protos.resolve()}"]
        subprocess.run([*protoc, *outputs, CONTRACT], check=True)
        # protoc leaves Mapping without arguments, which a strict type checker refuses.
        types = (self.out / "sudoku/v1/sudoku_pb2.pyi").read_text(encoding="utf-8")
        types = types.replace("_Mapping]", "_Mapping[str, object]]")
        (self.out / "proto.pyi").write_text(types, encoding="utf-8")
        for name in ("contract.binpb", "proto.pyi"):
            if version == "editable":
                shutil.copy(self.out / name, root / "src/sudokud" / name)
            else:
                build_data["force_include"][str(self.out / name)] = f"sudokud/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.out)
