"""The `chatmaestro` command. A module `NAME.py` here defines the subcommand `NAME`, and is imported on demand."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from jobs.commands._errors import sentence_for


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name, None)
        return command if isinstance(command, click.Command) else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if sentence := sentence_for(error):
                raise click.ClickException(sentence) from error
            raise


@click.group(cls=Commands)
@click.version_option(package_name="chatmaestro-documents", prog_name="chatmaestro")
def main() -> None:
    """Holds the documents that an AI answers from in a study. Start with `chatmaestro up`."""
