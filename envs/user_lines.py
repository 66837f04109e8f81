"""Which line of a user's files is at fault, where no traceback says."""

import ast
import dis
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType

from numba.core.errors import NumbaError

from .errors import BadInputError
from .user_sources import helpers


def line_of(path: Path, name: str, field: str) -> int:
    """Where the file gives that field of the named task, or else where it defines the name."""
    lines = {}
    for statement in ast.parse(path.read_bytes()).body:
        nodes = list(ast.walk(statement))
        stored = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        if name in (*stored, *(getattr(node, "name", None) for node in nodes)):
            lines = {node.arg: node.lineno for node in nodes if isinstance(node, ast.keyword)}
            lines[name] = statement.lineno
    return lines.get(field, lines.get(name, 1))


def _uses_of_global(name: str, code: CodeType) -> Iterator[tuple[str, int | None]]:
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            yield from _uses_of_global(name, instruction.argval)
        elif instruction.opname == "LOAD_GLOBAL" and instruction.argval == name and instruction.positions:
            yield code.co_filename, instruction.positions.lineno


@contextmanager
def compilation_blamed_on(path: Path) -> Iterator[None]:
    """Cut numba's pages of text down to the user's innermost line, and the cause."""
    try:
        yield
    except NumbaError as error:
        files, text = [path, *helpers(path).values()], str(error)
        places = re.findall(r'File "(.+)", line (\d+)', text)
        if undefined := re.search(r"name '(\w+)' is not defined", text):  # numba gives no line for this.
            codes = (compile(file.read_bytes(), file, "exec") for file in files)
            places = [place for code in codes for place in _uses_of_global(undefined[1], code)]
        own = {file.resolve() for file in files}
        lines = [
            f"{Path(file).resolve()}, line {line}" for file, line in places if Path(file).resolve() in own
        ]
        opening = re.sub(r"Failed in nopython mode.*\n", "", text).strip().splitlines()
        cause = " ".join(" ".join(opening[: 3 if opening[0].endswith(":") else 1]).split())
        hint = ". A function that it calls needs @njit too." if "<class 'function'>" in cause else ""
        raise BadInputError(f"{[*lines, path][0]}: numba cannot compile this. {cause}{hint}") from error
