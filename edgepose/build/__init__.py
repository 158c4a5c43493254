"""Making bundles. Workstation only: the runtime never imports it."""
