"""MkDocs hooks: the READMEs become pages, and the reference is filled in from the source."""

import re
from pathlib import Path

import reference
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

_ROOT = Path(__file__).resolve().parents[2]
_READMES = {"index.md": "README.md", "examples.md": "examples/README.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for page, readme in _READMES.items():
        text = (_ROOT / readme).read_text("utf-8").replace("](../docs/", "](")
        text = text.replace("](docs/", "](").replace("](examples/", "](../examples/")
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    for page, readme in _READMES.items():
        markdown = markdown.replace(f"../{readme}", page)
    return re.sub(
        r"^<!-- generated: (\w+) -->$",
        lambda marker: "\n\n".join(reference.PARTS[marker[1]]()),
        markdown,
        flags=re.M,
    )
