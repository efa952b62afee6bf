"""Papers: the experiments of the punting paper, and the tasks of the LRA paper."""
