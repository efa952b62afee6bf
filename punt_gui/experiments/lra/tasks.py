"""The LRA paper's tasks: positives and negatives, each divided into training and test rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from punt_gui.core.arguments import argument
from punt_gui.core.arrays import Bools, Ints, Strings, lookup, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.resampling import deal
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.outcome import Truth
from punt_gui.study.split import AUTOMATIC
from punt_gui.study.study import Study

ROLES = ("unused", "positive training", "negative training", "positive test", "negative test")
UNUSED, POSITIVE_TRAINING, NEGATIVE_TRAINING, POSITIVE_TEST, NEGATIVE_TEST = range(len(ROLES))
LEAST_TEST, LEAST_TRAINING = 5, 10  # Positives.
MOST_STUDY_TASKS, MOST_STUDY_NEGATIVES = 200, 5000  # Beyond these, a view would grow as the square of the study.
is_automatic = AUTOMATIC.fullmatch


@dataclass(frozen=True, eq=False)
class Tasks:
    """A cast matrix: `roles` has shape (tasks, ids) and indexes `ROLES`. `about` says where the tasks came from."""

    ids: Strings
    names: Strings
    roles: Ints
    about: str

    def __len__(self) -> int:
        return len(self.names)

    @property
    def tested(self) -> Bools:
        return self.roles >= POSITIVE_TEST

    @property
    def trained(self) -> Bools:
        return (self.roles != UNUSED) & ~self.tested

    def lacking(self) -> list[str]:
        """For each task, the name of a role that no row has, or ""."""
        counts = (np.bincount(roles, minlength=len(ROLES))[1:] for roles in self.roles)
        return ["" if each.all() else ROLES[1 + each.argmin()] for each in counts]

    def complete(self) -> "Tasks":
        """Those that have rows in every role."""
        kept = np.array([not role for role in self.lacking()], dtype=bool)
        if not kept.any():
            raise PuntError("no task can be made: one needs a class with two families, and two families of other folds")
        return Tasks(self.ids, self.names[kept], self.roles[kept], self.about)


def family_tasks(
    ids: Strings,
    classes: Strings,
    families: Strings,
    negatives: int | None = None,
    seed: int = 0,
    mixed: bool = False,
    tree: ClassTree | None = None,
) -> Tasks:
    """Hold each family out of its class in turn. The negatives are the domains of other folds, dealt by whole
    families into training and test, or a sample of `negatives` domains. With `mixed` they are dealt one by one,
    so that a negative may have its own family among the training rows. Row order has no effect."""
    if seed < 0 or (negatives is not None and negatives < 2):
        raise PuntError("the seed must be at least 0, and the sample of negatives at least 2")
    used = np.array([row for row in np.argsort(ids) if families[row] and not is_automatic(families[row])], dtype=int)
    if not len(used):
        raise PuntError(
            f"the labels give no families to hold out; give tasks as a cast matrix with {argument('tasks')}"
        )
    ids, classes, families = ids[used], classes[used], families[used]
    sizes, class_sizes = Counter(zip(classes, families, strict=True)), Counter(classes)
    chosen, rule = _large({key: (size, class_sizes[key[0]] - size) for key, size in sizes.items()})
    units = np.arange(len(ids)) if mixed else lookup(families, sorted(set(families)))
    halves = deal(units, 2, seed + 1 if mixed else seed)  # Single rows must not be dealt in the sample's order.
    background = np.where(halves == 0, NEGATIVE_TRAINING, NEGATIVE_TEST)
    pool = "all domains"
    if negatives and negatives < len(ids):
        background[np.random.default_rng(seed).permutation(len(ids))[negatives:]] = UNUSED
        pool = f"a sample of {negatives:,} of the {len(ids):,} domains"
    pool += f", halved by {'domain' if mixed else 'family'}"
    about = f"{rule}, each held out of its class; negatives are the other folds among {pool} (seed {seed})"
    tree = tree or ClassTree.of_codes(classes)
    return _cast(ids, classes, families, chosen, background, np.ones(len(ids), dtype=bool), about, tree)


def study_tasks(study: Study, truth: Truth) -> Tasks:
    """A task for each test family or, where families are not held out, for each class. Training rows are the
    study's references."""
    labels = study.labels
    classes, is_reference = labels.classes.copy(), labels.is_reference
    classes[labels.test_rows] = truth.names[truth.classes]
    by_family = labels.families_held_out and all(labels.families[labels.test_rows])
    groups = np.where(is_reference, "", labels.families if by_family else classes)
    sizes = Counter(zip(classes[~is_reference], groups[~is_reference], strict=True))
    references = Counter(classes[is_reference])
    chosen, rule = _large(
        {key: (size, references[key[0]]) for key, size in sizes.items()}, "test families" if by_family else "classes"
    )
    if len(chosen) > MOST_STUDY_TASKS:
        rule = f"the {MOST_STUDY_TASKS} largest of the {len(chosen):,} {rule}"
        chosen = sorted(sorted(chosen, key=sizes.__getitem__, reverse=True)[:MOST_STUDY_TASKS])
    background = np.where(is_reference, NEGATIVE_TRAINING, NEGATIVE_TEST)
    about = f"{rule}, against the study's references; negatives are the other folds"
    if len(truth.ids) > MOST_STUDY_NEGATIVES:
        shuffled = np.random.default_rng(0).permutation(labels.test_rows[np.argsort(truth.id_ranks)])
        background[shuffled[MOST_STUDY_NEGATIVES:]] = UNUSED
        about += f", tested on a sample of {MOST_STUDY_NEGATIVES:,} domains"
    return _cast(labels.ids, classes, groups, chosen, background, is_reference, about, study.tree)


def _large(sizes: dict[tuple[str, str], tuple[int, int]], what: str = "families") -> tuple[list[tuple[str, str]], str]:
    """From each (class, group)'s test and training positives, the groups that make tasks, and the rule in words."""
    large = [key for key, (test, training) in sizes.items() if test >= LEAST_TEST and training >= LEAST_TRAINING]
    if large:
        return sorted(large), f"{what} with at least {LEAST_TEST} test and {LEAST_TRAINING} training positives"
    return sorted(key for key, (_, training) in sizes.items() if training), f"{what} of any size"


def _title(code: str, group: str, tree: ClassTree) -> str:
    title = group if group.startswith(code) else f"{code}: {group}"
    return f"{title} ({tree.name(code)})" if tree.name(code) else title


def _cast(
    ids: Strings,
    classes: Strings,
    groups: Strings,
    chosen: list[tuple[str, str]],
    background: Ints,
    may_train: Bools,
    about: str,
    tree: ClassTree,
) -> Tasks:
    """`background` is each row's role in the tasks of other folds."""
    names = strings(sorted(set(classes)))
    class_of, fold_of = lookup(classes, names), tree.groups(names, "fold")[1]
    folds, roles = fold_of[class_of], np.empty((len(chosen), len(ids)), dtype=np.int8)
    for task, own, (_, group) in zip(roles, lookup((name for name, _ in chosen), names), chosen, strict=True):
        members = np.flatnonzero(class_of == own)
        task[:] = np.where(folds == fold_of[own], UNUSED, background)
        otherwise = np.where(may_train[members], POSITIVE_TRAINING, UNUSED)
        task[members] = np.where(groups[members] == group, POSITIVE_TEST, otherwise)
    titles = strings(_title(name, group, tree) for name, group in chosen)
    return Tasks(ids, titles, roles, about).complete()
