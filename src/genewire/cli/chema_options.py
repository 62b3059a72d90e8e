"""The options of `--method chema`."""

from genewire.cli.groups import option_group


@option_group
def chema_options() -> None: ...
