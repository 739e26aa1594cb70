"""The wheel's build hook: adds the jars, the licences, and the modules generated from the Java commands."""

from __future__ import annotations

import json
import runpy
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PROJECT = Path(__file__).resolve().parent
CHECKOUT = PROJECT.parent.parent


class JavaBuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("tempograph has generated modules, so it cannot be installed with --editable")
        # The launcher checks the Java version, and builds the jar unless it is current.
        subprocess.run([CHECKOUT / "tempograph", "--version"], check=True)
        jar = CHECKOUT / "target/tempograph.jar"
        java_home = runpy.run_path(str(PROJECT / "tempograph/_java_home.py"))["find_java_home"]()
        description = subprocess.check_output(
            [java_home / "bin/java", "-cp", jar, "tempograph.cli.python.CommandDescriptions"]
        )
        generate_modules = runpy.run_path(str(PROJECT / "generate_modules.py"))["generate_modules"]

        self.generated_directory = tempfile.TemporaryDirectory()
        for name, source in generate_modules(json.loads(description)["commands"]).items():
            Path(self.generated_directory.name, f"{name}.py").write_text(source, encoding="utf-8")

        java_files = [jar, CHECKOUT / "target/lib", *CHECKOUT.glob("src/main/resources/tempograph/*.options")]
        license_directory = f"tempograph-{self.metadata.version}.dist-info/licenses"
        build_data["force_include"] |= {
            self.generated_directory.name: "tempograph",
            **{str(path): f"tempograph/java/{path.name}" for path in java_files},
            **{str(CHECKOUT / name): f"{license_directory}/{name}" for name in ("LICENSE", "NOTICE", "licenses")},
        }

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.generated_directory.cleanup()
