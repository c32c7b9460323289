"""Between dtlearn and scikit-learn: our learners as its estimators, and its trees as ours."""
