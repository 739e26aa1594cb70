"""Generates a typed, documented function for each command that Java's `CommandDescriptions` lists."""

from __future__ import annotations

import textwrap
from typing import Any

type Description = dict[str, Any]

MODEL_CLASSES = {"events": "EventModel", "series": "SeriesModel"}
TOP_LEVEL_MODULE = "_top_level"
ANNOTATIONS = {
    "integer": "int",
    "number": "float",
    "input": "types.Table",
    "output": "types.Path",
    "zone": "types.Zone",
}
# Options whose Java type is String, by their parameter label.
TEXT_ANNOTATIONS = {
    "TIME": "types.Time",
    "SHARE|TIME": "types.Time",
    "D": "types.Duration",
    "WINDOW": "types.Duration",
    "DEVICE": "str",
    "PATTERN": "str",
    "TEXT": "str",
}
RESULT_DESCRIPTIONS = {
    "model": "The model. Its `summary` has the command's JSON result.",
    "table": "The command's table. Its `attrs` have the rest of the command's JSON result.",
    "report": "The page, which a notebook displays.",
    "summary": "The command's JSON result, which prints as its text.",
}
# A table that a command writes only on request has a function of its own, since it may cost more than the
# rest. Each entry has that function's name, the option that writes the table, and a description.
OPTIONAL_TABLES = {
    "events explain": ("incidents", "incidents", "List each root cause of `explain`, with its type, span and size."),
    "events evaluate": ("scores", "output", "List how surprising each event is that `evaluate` scores."),
}
HEADER = '''"""{summary} Generated from the Java commands when the wheel is built."""

from __future__ import annotations

from typing import Literal

import pandas as pd

from tempograph import _types as types
from tempograph._invocation import Invocation
from tempograph._model import Model
from tempograph._results import Report, Result

__all__ = {names}
'''
MODEL_CLASS = '''

class {name}(Model):
    """A model of `tempograph.{group}`. Each function that takes a model is also a method."""

    _GROUP = "{group}"

{methods}


def load(path: types.Path) -> {name}:
    """Read a model file, as the command line or `save` wrote it."""
    return {name}._load(path)
'''


def generate_modules(commands: list[Description]) -> dict[str, str]:
    """Returns the source of each module, by its name."""
    groups: dict[str, list[Description]] = {}
    for command in commands:
        group, _, function_name = command["name"].rpartition(" ")
        functions = groups.setdefault(group or TOP_LEVEL_MODULE, [])
        name, table, description = OPTIONAL_TABLES.get(command["name"], ("", "", ""))
        functions.append(command | {"function": function_name, "table": "" if table == "output" else "output"})
        if name:
            options = [option for option in command["options"] if option["type"] != "output"]
            overrides = {"function": name, "result": "table", "table": table, "description": description}
            functions.append(command | overrides | {"options": options})
    return {group: generate_module(group, functions) for group, functions in groups.items()}


def generate_module(group: str, commands: list[Description]) -> str:
    model_class = MODEL_CLASSES.get(group, "")
    names = [command["function"] for command in commands] + ([model_class, "load"] if model_class else [])
    summary = "The commands without a group." if group == TOP_LEVEL_MODULE else f"The `{group}` commands."
    source = HEADER.format(summary=summary, names=sorted(names))
    source += "".join(generate_function(command, model_class) for command in commands)
    if model_class:
        methods = [
            f"    {command['function']} = {command['function']}"
            for command in commands
            if is_model(command["parameters"][0])
        ]
        source += MODEL_CLASS.format(name=model_class, group=group, methods="\n".join(methods))
    return source


def is_model(argument: Description) -> bool:
    return "keyword" not in argument and argument["label"].startswith("MODEL")


def get_name(argument: Description) -> str:
    return str(argument.get("keyword", "model" if is_model(argument) else "data"))


def generate_function(command: Description, model_class: str) -> str:
    parameters, options, result = command["parameters"], command["options"], command["result"]
    declarations = [
        *(declare_argument(parameter, model_class) for parameter in parameters),
        "*",
        *(declare_argument(option, model_class) for option in options),
    ]
    return_type, call = {
        "model": (model_class, f"run_for_model({model_class})"),
        "table": ("pd.DataFrame", f"run_for_table({command['table']!r})"),
        "report": ("Report", "run_for_report()"),
        "summary": ("Result", f"run_for_result({command['table']!r})"),
    }[result]
    lines = [
        f"def {command['function']}(",
        *(f"    {declaration}," for declaration in declarations),
        f") -> {return_type}:",
        textwrap.indent(generate_docstring(command), "    "),
        "    return Invocation(",
        f"        {command['name']!r},",
        f"        parameters=[{', '.join(map(get_name, parameters))}],",
    ]
    for role in ("input", "output", "option"):
        keywords = [
            option["keyword"]
            for option in options
            if role == (option["type"] if option["type"] in ("input", "output") else "option")
        ]
        lines += [f"        {role}s={{", *(f"            {name!r}: {name}," for name in keywords), "        },"]
    return "\n\n" + "\n".join([*lines, f"    ).{call}"]) + "\n"


def declare_argument(argument: Description, model_class: str) -> str:
    name, kind = get_name(argument), argument["type"]
    if kind == "flag":
        return f"{name}: bool = False"
    if is_model(argument):
        return f"{name}: {model_class}" + ("" if argument["label"] == "MODEL" else " | types.Table")
    if kind == "choice":
        annotation = f"Literal{argument['choices']}"
    elif kind == "text":
        annotation = TEXT_ANNOTATIONS.get(argument["label"], "str | int")
    else:
        annotation = ANNOTATIONS[kind]
    if argument["multiple"]:
        annotation = f"types.OneOrMany[{annotation}]"
    is_required = argument["required"] and kind != "output"
    return f"{name}: {annotation}" + ("" if is_required else " | None = None")


def generate_docstring(command: Description) -> str:
    lines = [command["description"], "", *textwrap.wrap(f"Runs `{command['name']}`. {command['footer']}", 100), ""]
    lines.append("Args:")
    for argument in [*command["parameters"], *command["options"]]:
        entry = f"{get_name(argument)}: {describe_argument(argument, command['result'])}"
        lines += textwrap.wrap(entry, 100, initial_indent="    ", subsequent_indent="        ")
    lines += ["", "Returns:", f"    {RESULT_DESCRIPTIONS[command['result']]}"]
    return '"""' + "\n".join(lines).replace("\\", "\\\\").replace('"""', "'''") + '\n"""'


def describe_argument(argument: Description, result: str) -> str:
    """Adapts the command line's help, which describes files and standard streams."""
    if argument.get("keyword") == "output" and result != "summary":
        return f"A file to which the {result} is also written."
    description = str(argument["description"]).replace("; - is standard input", "")
    if argument["type"] == "input" and argument["label"] != "MODEL":
        return f"{description} A data frame may replace a file."
    return description
