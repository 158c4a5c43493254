"""`edgepose run`: the frame loop, its settings and its web page."""
