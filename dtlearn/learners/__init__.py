"""The learners: each is a short recipe over the one growing loop."""
