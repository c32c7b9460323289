"""Quizzes: a different small problem for each student, with its worked key."""
