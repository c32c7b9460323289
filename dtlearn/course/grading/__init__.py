"""Grading a class: finding submissions, running them confined, and reporting the marks."""
