"""Where the shipped notebooks and data lie."""

from pathlib import Path


def bundled_folder() -> Path:
    """The folder that holds `data/` and `notebooks/`: inside an installed wheel, or else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent
