"""The commented sweep files that `init` hands out."""

import re
from pathlib import Path

from ..envs.errors import BadInputError

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def write_example(name: str, folder: Path) -> list[Path]:
    """Copy a sweep file, and the Python files that it names. The sweep file comes first."""
    known = {file.stem: file for file in EXAMPLES.glob("*.yaml") if not file.stem.startswith("cluster")}
    if (example := known.get(name.removesuffix(".yaml"))) is None:
        raise BadInputError(f"There is no example {name!r}. There are: {', '.join(sorted(known))}.")
    named = re.findall(r"^(?:env|experiment): *(\w+\.py):", example.read_text(encoding="utf-8"), re.MULTILINE)
    copies = {folder / file: (EXAMPLES / file).read_bytes() for file in (example.name, *named)}
    for copy, content in copies.items():
        if copy.exists() and copy.read_bytes() != content:
            raise BadInputError(f"{copy} exists, and is not overwritten. Move it, or use another folder.")
    for copy, content in copies.items():
        copy.write_bytes(content)
    return list(copies)
