"""Starts the JVM on first use, and looks up Java classes."""

import contextlib
import faulthandler
import functools
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from tempograph._errors import InputError
from tempograph._java_home import find_java_home

JAVA_DIRECTORY = Path(__file__).parent / "java"
JVM_LIBRARY = "lib/server/libjvm.dylib" if sys.platform == "darwin" else "lib/server/libjvm.so"

_start_lock = threading.Lock()


@functools.cache
def get_java_class(name: str) -> Any:
    """Returns the class of a qualified name, and starts the JVM if necessary."""
    import jpype

    with _start_lock:
        jvm_process_id = _start_jvm()
    if jvm_process_id != os.getpid():
        raise RuntimeError("The JVM does not survive a fork. Use the multiprocessing start method spawn or forkserver.")
    return jpype.JClass(name)


os.register_at_fork(after_in_child=get_java_class.cache_clear)


def create_java_array(values: npt.NDArray[np.generic]) -> Any:
    """Copies a one-dimensional array of primitives in bulk."""
    import jpype

    return jpype.JArray.of(values)


def create_java_path(path: str) -> Any:
    return get_java_class("java.nio.file.Path").of(path)


def write_file(path: str, content: bytes) -> None:
    """Writes atomically, as every command does."""
    with translate_java_errors():
        get_java_class("tempograph.io.AtomicFileWriter").writeBytes(create_java_path(path), content)


@contextlib.contextmanager
def translate_java_errors() -> Iterator[None]:
    """For calls of the Java library outside a command."""
    try:
        yield
    except get_java_class("tempograph.io.InputException") as error:
        raise InputError(str(error.getMessage())) from None
    except get_java_class("java.io.UncheckedIOException") as error:
        raise OSError(str(error.getMessage())) from None


@functools.cache
def _start_jvm() -> int:
    """Returns the ID of the process that owns the JVM."""
    import jpype

    # This also extends the class path of a JVM that the application has started.
    jpype.addClassPath(JAVA_DIRECTORY / "tempograph.jar")
    if not jpype.isJVMStarted():
        jvm_path = find_java_home() / JVM_LIBRARY
        # The JVM handles SIGSEGV in normal operation. Disabling faulthandler later, as pytest does,
        # would remove the JVM's handler.
        faulthandler.disable()
        with _filter_incubator_warning():
            jpype.startJVM(*_list_jvm_options(), jvmpath=str(jvm_path), interrupt=False)
    return os.getpid()


def _list_jvm_options() -> list[str]:
    options = [
        line
        for name in ("jvm.options", "process.options")
        for line in (JAVA_DIRECTORY / name).read_text().splitlines()
        if not line.startswith("#")
    ]
    if Path("/sys/kernel/mm/transparent_hugepage").is_dir():
        options.append("-XX:+UseTransparentHugePages")
    # Java leaves 512-bit vectors unused on the first Skylake servers.
    cpu_info = Path("/proc/cpuinfo")
    if cpu_info.is_file() and "avx512vl" in cpu_info.read_text().split():
        options.append("-XX:UseAVX=3")
    # With -Xrs, SIGINT and SIGTERM keep Python's handlers.
    return [*options, "-Xrs", *os.environ.get("TEMPOGRAPH_JAVA_OPTS", "").split()]


@contextlib.contextmanager
def _filter_incubator_warning() -> Iterator[None]:
    """No flag turns off the JVM's warning about the Vector API, so file descriptor 2 is filtered."""
    with tempfile.TemporaryFile() as captured, os.fdopen(os.dup(2), "wb") as standard_error:
        os.dup2(captured.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(standard_error.fileno(), 2)
            captured.seek(0)
            standard_error.writelines(line for line in captured if b"Using incubator modules" not in line)
