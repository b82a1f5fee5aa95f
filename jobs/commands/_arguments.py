"""Arguments that several commands take."""

from pathlib import Path

import click

DIRECTORY = click.Path(file_okay=False, resolve_path=True, path_type=Path)
