"""The exceptions of the package."""


class InputError(ValueError):
    """An error in the data or in an argument. The message names the keyword in backticks."""

    __module__ = "tempograph"


class DeviceError(RuntimeError):
    """The device that `device` names is missing, or gives wrong results."""

    __module__ = "tempograph"


# By the names that Java's PythonJob reports.
ERROR_CLASSES: dict[str, type[Exception]] = {
    error_class.__name__: error_class for error_class in (InputError, DeviceError, MemoryError, OSError, RuntimeError)
}
