"""Finds the Java installation. The build hook runs this file alone, so it imports only the standard library."""

import os
import re
import shutil
from pathlib import Path

MIN_JAVA_VERSION = 25


def find_java_home() -> Path:
    """Returns `JAVA_HOME`, or else the home of the `java` on the path. Raises if it is missing or too old."""
    remedy = f"Set JAVA_HOME to Java {MIN_JAVA_VERSION} or later."
    if os.environ.get("JAVA_HOME"):
        java_home = Path(os.environ["JAVA_HOME"])
    elif executable := shutil.which("java"):
        java_home = Path(executable).resolve().parent.parent
    else:
        raise RuntimeError(f"Tempograph needs Java, and there is none on the path. {remedy}")
    release_file = java_home / "release"
    version = re.search(r'JAVA_VERSION="((\d+)[\d.]*)', release_file.read_text() if release_file.is_file() else "")
    if version is None:
        raise RuntimeError(f"Found no usable Java in {java_home}. {remedy}")
    if int(version[2]) < MIN_JAVA_VERSION:
        raise RuntimeError(f"{java_home} is Java {version[1]}. {remedy}")
    return java_home
