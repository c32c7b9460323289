"""Judging trees and learners: scores, held-out rows, and what the attributes are worth."""
