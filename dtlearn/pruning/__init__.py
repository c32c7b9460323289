"""Ways to cut a grown tree back. Each returns new nodes and leaves the old ones alone."""
