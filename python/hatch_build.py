"""Builds the Go parts of the wheel: the engine, the command, and the typed functions."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GoBuild(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.check_tools()
        self.work = Path(tempfile.mkdtemp())
        # An editable install reads the package where it lies.
        editable = version == "editable"
        package = Path(self.root, "python", "anchored") if editable else self.work
        command = self.work / ("anchored.exe" if os.name == "nt" else "anchored")
        build = ["build", "-ldflags=-s -w", "-o"]
        self.go(
            *build,
            str(self.work / "engine.so"),
            "-buildmode=c-shared",
            "./python/bridge",
        )
        self.go(*build, str(command), "./cmd/anchored")
        self.go("run", "./python/generate", str(package / "_commands.py"))

        if editable:
            shutil.move(self.work / "engine.so", package / "engine.so")
        else:
            for name in ("engine.so", "_commands.py"):
                build_data["force_include"][str(package / name)] = f"anchored/{name}"
        build_data["shared_scripts"][str(command)] = command.name
        build_data["extra_metadata"].update(self.licences())
        # ctypes needs no Python headers, so one wheel serves every version.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        platform = platform.replace(
            "universal2", os.uname().machine if os.name == "posix" else ""
        )
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(
        self, version: str, build_data: dict[str, Any], artifact_path: str
    ) -> None:
        shutil.rmtree(self.work)

    def licences(self) -> dict[str, str]:
        """Map the licence of each module that is linked in to its place in the wheel."""
        template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
        lines = self.go("list", "-deps", "-f", template, "./cmd/anchored").splitlines()
        lines.append("go " + self.go("env", "GOROOT").strip())
        return {
            str(file): f"third-party/{module}/{file.name}"
            for module, folder in (line.split(" ", 1) for line in lines if line)
            for file in Path(folder).iterdir()
            if file.is_file()
            and file.name.lower().startswith(("licen", "copying", "notice"))
        }

    def check_tools(self) -> None:
        if not shutil.which("go"):
            sys.exit(
                "Building anchored needs Go, which is not on PATH: see https://go.dev/dl"
            )
        compiler = shlex.split(self.go("env", "CC"), posix=os.name != "nt")[0]
        if not shutil.which(compiler):
            sys.exit(
                f"Building anchored needs a C compiler, and {compiler} is not on PATH"
            )

    def go(self, *arguments: str) -> str:
        return subprocess.run(
            ["go", *arguments],
            cwd=self.root,
            env=os.environ | {"CGO_ENABLED": "1"},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout
