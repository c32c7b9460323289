"""Impurity, gain and error bounds: formulas on counts."""
