"""Attributes, tests and nodes, and how a row finds its way among them."""
