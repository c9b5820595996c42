"""A study as a Slurm job array, whose jobs write files of their own to be merged later."""
