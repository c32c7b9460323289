"""Exercise sheets and their checks, quizzes, grading and the lecture edition."""
