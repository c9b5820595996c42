"""The estimator: from records to times, speed-ups and intervals."""
