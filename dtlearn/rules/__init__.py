"""Rules: a tree read as one if-then sentence for each leaf, and then simplified."""
