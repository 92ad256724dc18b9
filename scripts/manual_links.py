"""Checks the links in some Markdown files.

A relative link must lead to a file or a folder, and its anchor must name a heading there. A page that is installed may
link only to what is installed with it. Links to the web are not followed.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parent.parent
INSTALL_RULES = Path("cmake/Install.cmake")

CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
INLINE_CODE = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ +(.*)", re.MULTILINE)
# The destination of `[text](destination)`, of a picture, or of an HTML tag.
LINK = re.compile(r'(?:\]\(|\b(?:href|src)=")([^\s)"]+)')


def installed_paths() -> list[Path]:
    """Returns the files and folders that the install rules copy with the manual."""
    lists = re.findall(r"set\(manual_(?:files|folders)\s([^)]*)\)", (ROOT / INSTALL_RULES).read_text())
    if not lists:
        sys.exit(f"{INSTALL_RULES} sets neither manual_files nor manual_folders")
    return [ROOT / name for names in lists for name in names.split()]


def is_among(path: Path, files_and_folders: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(other) for other in files_and_folders)


def text_outside_code_blocks(page: Path) -> str:
    """Returns the page with its code blocks blanked, so that every other line keeps its number."""
    return CODE_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    """Returns the anchors that GitHub gives the headings of a page. A repeated heading ends in -1, -2 and so on."""
    headings = HEADING.findall(text_outside_code_blocks(page))
    counts = Counter(re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings)
    return {f"{anchor}-{repeat}" if repeat else anchor for anchor, count in counts.items() for repeat in range(count)}


def fault_of(link: str, page: Path, installed: list[Path]) -> str | None:
    """Returns what is wrong with a link on a page, or None if it works."""
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return None
    target = page.parent / unquote(url.path) if url.path else page
    if not target.exists():
        return "there is no such file"
    if is_among(page, installed) and not is_among(target, installed):
        return f"this page is installed and that file is not; name it without a link, or list it in {INSTALL_RULES}"
    if url.fragment and target.suffix == ".md" and unquote(url.fragment) not in anchors_of(target):
        return "there is no such heading"
    return None


def main() -> int:
    installed = installed_paths()
    status = 0
    for page in map(Path, sys.argv[1:]):
        for number, line in enumerate(text_outside_code_blocks(page).splitlines(), start=1):
            for link in LINK.findall(INLINE_CODE.sub("", line)):
                if fault := fault_of(link, page, installed):
                    print(f"{page}:{number}: {link}: {fault}")
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
