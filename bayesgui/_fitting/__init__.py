"""From a study to a matrix, a posterior and fitted classifiers."""
