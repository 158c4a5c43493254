"""The connections that the outputs and the client share."""
