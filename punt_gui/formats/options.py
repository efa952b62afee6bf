"""What a user may say about a file that the file does not say itself."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from punt_gui.core.arguments import as_flag, as_keyword, flag_words
from punt_gui.core.errors import PuntError
from punt_gui.study.scorer_names import NN, SVM

FLAGGED_SCORERS = NN, SVM  # These have flags of their own, such as --nn and --nn-better.
SCORER_OPTION = "--scorer-option"  # Any scorer's option is given as --scorer-option NAME:OPTION=VALUE.
LEVELS = ("fold", "superfamily", "family")


class Question(PuntError):
    """A refusal that the option named `option` would lift, with any `answers` to offer for it."""

    def __init__(self, message: str, option: str = "", prefix: str = "", answers: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.option, self.prefix, self.answers = option, prefix, answers


def _option(help_text: str, kind: str = "", choices: tuple[str, ...] = ()) -> Any:
    return field(default=None, metadata={"help": help_text, "kind": kind, "choices": choices})


class Option(NamedTuple):
    """One option, as the command line and the window offer it. `kind` names its value; "" for a choice."""

    name: str
    help: str
    kind: str
    choices: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a point to Punt. `prefix` starts each option: a `flag_prefix` or, in Python, such as "nn_"."""

    prefix: str = ""

    def __post_init__(self) -> None:
        for option in self.offered():
            if option.choices and getattr(self, option.name) not in (None, *option.choices):
                raise PuntError(f"{self.flag(option.name)} must be one of {', '.join(option.choices)}")

    @classmethod
    def offered(cls) -> list[Option]:
        return [Option(each.name, **each.metadata) for each in fields(cls) if each.metadata]

    def flag(self, name: str, value: str = "") -> str:
        """An option as the user would type it."""
        if self.prefix.startswith(SCORER_OPTION):
            return f"{self.prefix}{name}={value}"
        if self.prefix.startswith("-"):
            return as_flag(self.prefix + name.replace("_", "-"), value or None)
        return as_keyword(self.prefix + name, value or None)

    def question(self, name: str, message: str, answers: tuple[str, ...] = ()) -> Question:
        return Question(message, name, self.prefix, answers)

    def words(self) -> list[str]:
        """The options that are set, for a command line."""
        given = ((option.name, getattr(self, option.name)) for option in self.offered())
        return [word for name, value in given if value is not None for word in self._words(name, value)]

    def _words(self, name: str, value: object) -> list[str]:
        if self.prefix.startswith(SCORER_OPTION):
            return self.flag(name, str(value)).split(" ", 1)
        return flag_words(self.flag(name), value)


def flag_prefix(scorer: str) -> str:
    """How a scorer's options start on the command line."""
    return f"--{scorer}-" if scorer in FLAGGED_SCORERS else f"{SCORER_OPTION} {scorer}:"


def scorer_words(scorer: str, path: object) -> list[str]:
    """How a scorer's file is given on the command line."""
    return flag_words(f"--{scorer}", path) if scorer in FLAGGED_SCORERS else ["--scorer", f"{scorer}={path}"]


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(Options):
    """What a score file does not say itself. A point that is left at None is settled from the file.

    Parameters
    ----------
    score, query, target : str or int, optional
        The columns of the score, of the queries' ids and of the targets: by name, or by number from 1.
    better : {"higher", "lower"}, optional
    transpose : {"yes", "no"}, optional
        Whether queries and targets are to change places.
    zeros : {"score", "missing"}, optional
    missing : float or "none", optional
        A number that stands for no score, such as -999.
    rounds : {"last", "best"}, optional
        Which of PSI-BLAST's rounds counts.
    unknown : {"keep", "drop"}, optional
        What to do with classes that the labels lack.
    rows, columns : path, optional
        Lists of a bare matrix's names.
    sheet : str, optional
    """

    score: str | int | None = _option("the column, or the array of an .npz file, that holds the score", "COLUMN")
    better: str | None = _option("which scores are better", choices=("higher", "lower"))
    query: str | int | None = _option("the column that holds the queries' ids", "COLUMN")
    target: str | int | None = _option("the column of a hit list that holds the targets", "COLUMN")
    transpose: str | None = _option("whether queries and targets are to change places", choices=("yes", "no"))
    zeros: str | None = _option("whether 0 is a score or stands for none", choices=("score", "missing"))
    missing: str | float | None = _option("a number that stands for no score, such as -999; or none", "NUMBER")
    rounds: str | None = _option("which of PSI-BLAST's rounds counts", choices=("last", "best"))
    unknown: str | None = _option("what to do with classes that the labels lack", choices=("keep", "drop"))
    rows: str | Path | None = _option("a list of a bare matrix's row names", "FILE")  # noqa: RUF009
    columns: str | Path | None = _option("a list of a bare matrix's column names", "FILE")  # noqa: RUF009
    sheet: str | None = _option("the sheet of a workbook", "NAME")


class ScoreKeywords(TypedDict, total=False):
    """`ScoreOptions` as a function's keywords, for type checkers."""

    score: str | int | None
    better: Literal["higher", "lower"] | None
    query: str | int | None
    target: str | int | None
    transpose: Literal["yes", "no"] | None
    zeros: Literal["score", "missing"] | None
    missing: str | float | None
    rounds: Literal["last", "best"] | None
    unknown: Literal["keep", "drop"] | None
    rows: str | Path | None
    columns: str | Path | None
    sheet: str | None


@dataclass(frozen=True, kw_only=True)
class LabelOptions(Options):
    """What a file of labels does not say itself. A point that is left at None is settled from the file.

    Parameters
    ----------
    level : {"fold", "superfamily", "family"}, optional
        The level that is the class; by default the superfamily.
    id_column, class_column, family_column, split_column : str or int, optional
        By name, or by number from 1.
    sheet : str, optional
    names : path, optional
        A file of class names, as for `name_classes`.
    """

    level: str | None = _option("the level that is the class; by default the superfamily", choices=LEVELS)
    id_column: str | int | None = _option("the labels' column of ids", "COLUMN")
    class_column: str | int | None = _option("the labels' column of classes", "COLUMN")
    family_column: str | int | None = _option("the labels' column of families", "COLUMN")
    split_column: str | int | None = _option("the labels' column of splits", "COLUMN")
    sheet: str | None = _option("the labels' sheet in a workbook", "NAME")
    names: str | Path | None = _option("a file of the classes' names, such as SCOPe's dir.des", "FILE")  # noqa: RUF009


class Expected(NamedTuple):
    """The kind of scores that a policy was tuned on."""

    measure: str
    higher_is_better: bool
    pairwise: bool | None = None


GUESS = ScoreOptions()
GUESS_LABELS = LabelOptions()
