"""What a column's name says that it holds: the truth, a prediction, a score, or something beside the scores."""

import re

from punt_gui.formats.tables.cells import key

# The names of scores, with their measures. "" is a score of no known kind.
MEASURES = {
    **dict.fromkeys(("bits", "bitscore", "bitsscore"), "bits"),
    **dict.fromkeys(("tm1", "qtmscore", "tmscore", "alntmscore", "tm", "tm2", "ttmscore"), "tm-score"),
    **dict.fromkeys(("score", "margin", "confidence", "decision", "decisionfunction", "logit"), ""),
    **dict.fromkeys(("raw", "rawscore"), "raw-score"),
    **dict.fromkeys(("evalue", "eval", "expect"), "evalue"),
    **dict.fromkeys(("pvalue", "pval"), "pvalue"),
    **dict.fromkeys(("zscore", "z"), "z-score"),
    **dict.fromkeys(("similarity", "sim"), "similarity"),
    **dict.fromkeys(("distance", "dist", "dissimilarity"), "distance"),
    "lddt": "lddt",
    **dict.fromkeys(("probability", "prob", "proba"), "probability"),
    "rmsd": "rmsd",
}
_IDENTITY = re.compile(r"[pf]ident|(percent|pct|seq|sequence)?identity|pctid|id(1|2|ali)")
_SCORE_WORD = re.compile("score|bits|prob|margin|confidence|dist|simil|logit|value")
_BESIDE_SCORES = re.compile(
    r"(q|s|t|query|subject|target|hit|ali?n|alignment|seq|sequence)?"
    r"(len|length|start|end|from|to|cov|covs|covhsp|coverage|frame|taxids?)"
    r"|mismatch(es)?|gap(s|opens?)|nident|p?pos|(percent)?positives?|querycoverageper\w+|l(1|2|ali)"
    r"|rank|index|unnamed0|level0|split|fold|cvfold|family|correct|iscorrect"
)
_CLASS_WORDS = "class|label|superfamily|family|fold|sf|fam|sccs|scop|cath|target|y"
_TRUTH_WORDS = {"true", "truth", "actual", "gold", "real", "expected", "observed", "obs", "known", "own", "gt"}
_TRUTH = re.compile(rf"y|y(true|test|val)|groundtruth|(true|actual|correct|given|query|q)({_CLASS_WORDS})")
_PREDICTION = re.compile(rf"(y|{_CLASS_WORDS})?(pred|predicted|predictions?|hat)({_CLASS_WORDS})?|answer")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def measure_of(name: str) -> str:
    return MEASURES.get(key(name), "identity" if _IDENTITY.fullmatch(key(name)) else "")


def names_a_score(name: str) -> bool:
    """Whether this is a score's name or has one in it, as svm_score does."""
    return key(name) in MEASURES or _SCORE_WORD.search(key(name)) is not None


def is_beside_scores(name: str) -> bool:
    """Lengths, positions, counts and the like, which are numbers but no scores."""
    return _BESIDE_SCORES.fullmatch(key(name)) is not None


def is_truth(name: str) -> bool:
    """Whether the column holds each query's own class, as y_true or query_superfamily do."""
    return _TRUTH.fullmatch(key(name)) is not None or not _TRUTH_WORDS.isdisjoint(_words(name))


def is_prediction(name: str) -> bool:
    """Whether the column holds predicted classes, as y_pred or svm_prediction do; pred_score does not."""
    return not names_a_score(name) and any(map(_PREDICTION.fullmatch, (key(name), *_words(name))))


def may_hold_classes(name: str) -> bool:
    """Such a column holds names even where the classes are numbers."""
    return is_truth(name) or is_prediction(name) or re.fullmatch(_CLASS_WORDS, key(name)) is not None
