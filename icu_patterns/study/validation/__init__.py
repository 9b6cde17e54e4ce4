"""Testing on patients that nothing was learnt from: in folds, or in a second cohort."""
