"""The options of `--method bayesnet`."""

from genewire.cli.groups import option_group


@option_group
def bayesnet_options() -> None: ...
