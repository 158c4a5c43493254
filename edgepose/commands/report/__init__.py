"""`edgepose report`: from recorded events to visits, their figures, and the ways to show those."""
