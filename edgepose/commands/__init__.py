"""What the subcommands of `edgepose` do, apart from `run`."""
