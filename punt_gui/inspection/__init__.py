"""Why domains got their answers: lists, confusions, explanations and alignments."""
