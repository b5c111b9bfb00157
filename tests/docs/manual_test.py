"""manual_test.py PROGRAM: the manual's links lead somewhere, and its references are complete."""

import json
import re
import subprocess
import sys
import unittest
import zipfile
from pathlib import Path

from manual import ROOT, prose_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def links_of(page: Path) -> list[tuple[Path, str]]:
    """The file and the heading of each link within the project."""
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    targets = [each.partition("#") for each in re.findall(r"\]\(([^)\s]+)\)", prose)]
    return [
        ((page.parent / name).resolve() if name else page, heading)
        for name, _, heading in targets
        if "://" not in name
    ]


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def quoted_words(*pages: Path) -> set[str]:
    quoted = re.findall(r"```.*?```|`[^`]+`", "".join(p.read_text() for p in pages), re.DOTALL)
    return set(re.findall(r"\w+", " ".join(quoted)))


class Manual(unittest.TestCase):
    def test_every_link_resolves(self) -> None:
        for page in PAGES:
            for target, heading in links_of(page):
                with self.subTest(page=page.name, link=f"{target.name}#{heading}"):
                    self.assertTrue(target.exists())
                    if heading:
                        self.assertIn(heading, anchors_of(target))

    def test_the_readme_leads_to_every_page(self) -> None:
        self.assertEqual(set(PAGES[1:]) - {target for target, _ in links_of(PAGES[0])}, set())

    def test_the_files_that_pages_name_exist(self) -> None:
        folders = "|".join(folder.name for folder in ROOT.iterdir() if folder.name.isalpha())
        endings = "toml|json|geo|step|csv|sh|py|cpp|hpp"
        path = rf"(?<![\w/.~$-])(?!build/)(?:{folders})/[a-z0-9_/-]+\.(?:{endings})\b"
        for page in PAGES:
            for name in re.findall(path, page.read_text()):
                with self.subTest(page=page.name, file=name):
                    self.assertTrue((ROOT / name).exists())

    def test_every_command_is_listed(self) -> None:
        usage = subprocess.check_output([PROGRAM, "--help"], text=True)
        commands = set(re.findall(r"^  ([a-z]+)  ", usage, re.MULTILINE))
        self.assertIn("run", commands)
        listed = re.findall(r"`([a-z]+)[ `]", (ROOT / "docs/commands.md").read_text())
        self.assertEqual(commands - set(listed), set())

    def test_every_optional_key_that_a_study_reader_asks_for_is_described(self) -> None:
        keys = {
            key
            for folder in ("fem", "rom", "campaign", "surrogate", "fatigue", "updating")
            for source in (ROOT / folder).rglob("*.cpp")
            for key in re.findall(r'\.(?:find|sections)\("([a-z_]+)"\)', source.read_text())
        }
        self.assertIn("mesh_size", keys)
        self.assertEqual(keys - quoted_words(*PAGES), set())

    def test_the_manifest_of_every_kind_of_artifact_is_described(self) -> None:
        described = quoted_words(ROOT / "docs/artifact-format.md")
        files = sorted((ROOT / "tests").rglob("*.fcast"))
        self.assertTrue(files)
        for file in files:
            with self.subTest(file=file.name), zipfile.ZipFile(file) as archive:
                manifest = json.loads(archive.read("manifest.json"))
                keys = set(manifest).union(
                    *manifest.get("inputs", []), *manifest.get("outputs", [])
                )
                self.assertEqual((keys | {manifest["kind"]}) - described, set())


if __name__ == "__main__":
    PROGRAM = sys.argv.pop(1)
    unittest.main()
