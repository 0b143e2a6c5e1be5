"""Checks that each link in the Markdown files leads to a file here, and to a heading in it.

Usage: python3 .ci/links.py. Links to other sites are not followed. Pages of the manual that other
files name, as comments and messages do, must exist too.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)")
OTHER_SITE = re.compile(r"[a-z]+:")
PAGE_OF_THE_MANUAL = re.compile(r"\b(docs/[\w/-]+\.md(?:#[\w-]+)?)")


def prose(page: Path) -> str:
    """The page without its code blocks. Every line keeps its number."""
    text = page.read_text(encoding="utf-8")
    return CODE_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)


def anchors(page: Path) -> Iterator[str]:
    """The names that GitHub gives to the headings."""
    seen: Counter[str] = Counter()
    for heading in HEADING.findall(prose(page)):
        name = re.sub(r"[^\w -]", "", LINK.sub("", heading).lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def fault(link: str, source: Path, folder: Path) -> str | None:
    path, _, anchor = link.partition("#")
    target = (folder / path).resolve() if path else source
    if not target.is_relative_to(ROOT) or not target.exists():
        return "no such file in the repository"
    if anchor and (target.suffix != ".md" or anchor not in anchors(target)):
        return "no such heading"
    return None


def faults(file: Path) -> Iterator[str]:
    if file.suffix == ".md":
        text, pattern, folder = CODE_SPAN.sub("", prose(file)), LINK, file.parent
    else:
        text, pattern, folder = file.read_text("utf-8", "replace"), PAGE_OF_THE_MANUAL, ROOT
    for link in pattern.finditer(text):
        if not OTHER_SITE.match(link[1]) and (cause := fault(link[1], file, folder)):
            line = text.count("\n", 0, link.start()) + 1
            yield f"{file.relative_to(ROOT)}:{line}: {link[1]}: {cause}"


def main() -> int:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    files = [ROOT / name for name in names if (ROOT / name).is_file()]
    found = [message for file in files for message in faults(file)]
    for message in found:
        print(message, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
