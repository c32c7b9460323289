"""The one growing loop, and the parts from which a learner is put together."""
