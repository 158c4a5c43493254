"""The `edgepose-build` command. Workstation only: the runtime never imports it."""
