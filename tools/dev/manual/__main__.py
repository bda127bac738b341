"""`python -m dev.manual DOCS SITE`."""

import sys
from pathlib import Path

from dev.manual import checks, pages, reference, site


def main(docs: Path, target: Path) -> None:
    """Check the manual, and build it."""
    found = pages.read(docs)
    if faults := [*checks.faults(found, docs), *reference.faults(found)] if found else [f"{docs} has no pages"]:
        sys.exit("\n".join(faults))
    site.write(found, docs, target)
    print(f"Built {len(found)} pages: {target / 'index.html'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
