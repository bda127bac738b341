"""The generated files that are text: the pages that quote output, and the picture of the architecture."""

from pathlib import Path

from benchwhy.text.translation import LANGUAGES
from dev.pictures import architecture, outputs


def outdated(root: Path) -> dict[Path, str]:
    """Return the files of a checkout that differ from what would be generated, each with its new text."""
    texts = {root / "docs/images/architecture.svg": architecture.svg(architecture.read(root))}
    for language in LANGUAGES:
        blocks = outputs.by_name(language)
        readme = "README.md" if language == "en" else f"README.{language}.md"
        for page in (root / readme, *root.glob(f"docs/{language}/*.md")):
            texts[page] = outputs.filled(page.read_text(encoding="utf-8"), blocks)
    return {file: text for file, text in texts.items() if not file.is_file() or file.read_text("utf-8") != text}
