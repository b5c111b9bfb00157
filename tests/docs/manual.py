"""Reads the manual's Markdown."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^```(\w*) ?([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    language: str
    label: str  # What follows the language on the fence.
    text: str


def blocks_of(page: Path) -> list[Block]:
    return [Block(*match) for match in FENCED.findall(page.read_text())]


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text())
