"""Every choice that a build makes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path

from punt_gui.compute.runner import Runner
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.embedding.checkpoint import DEFAULT_MODEL, SECOND_MODELS, find_checkpoint, installed
from punt_gui.scorers.registry import NONE, PAIRWISE, make_scorer

BEST, PLAIN = RECIPES = "best", "plain"


@dataclass(frozen=True)
class Recipe:
    """`nn` is a scorer or "none". So is `svm`, or "pairwise" for the nearest neighbour's scorer.

    The `recipe` "best" adds the fused model, and has other defaults for the two.
    """

    nn: str | None = None
    svm: str | None = None
    profile_db: str | Path | None = None
    seed: int = 0
    open_set: bool = False
    keep_automatic: bool = False  # SCOPe's .0 families.
    codes: bool = False
    cv_thresholds: bool = False
    keep: int = 200  # Hits per query.
    recipe: str | None = None
    esm_model: str = DEFAULT_MODEL  # NAME or NAME@REVISION on the Hugging Face hub, or a folder.
    second_model: str | None = None  # Likewise, or "none". The default is in `SECOND_MODELS`, or none.

    def __post_init__(self) -> None:
        if self.keep < 1 or self.seed < 0:
            raise PuntError("the number of hits to keep must be at least 1, and the seed at least 0")
        if self.recipe not in (None, *RECIPES):
            raise PuntError(f"there is no recipe {self.recipe!r}; choose one of {', '.join(RECIPES)}")
        if self.nn == self.svm == NONE:
            raise PuntError("a study needs a nearest neighbour or an SVM; both are set to none")
        if self.svm == NONE and (self.codes or self.cv_thresholds):
            raise PuntError("code learning and thresholds from cross-validation need an SVM")

    def resolved(self, domains: Domains) -> "Recipe":
        """With a recipe, and a scorer named for each of `nn` and `svm`. The defaults need no outside program."""
        recipe = self.recipe or self._usual_recipe(domains)
        nn = self.nn or _usual_scorer(recipe, domains)
        svm = (self.svm or ("esm" if recipe == BEST else PAIRWISE)).removeprefix(f"{PAIRWISE}:")
        if svm == PAIRWISE:
            svm = _usual_scorer(recipe, domains) if nn == NONE else nn
        first_name, _, _revision = self.esm_model.partition("@")
        second_model = self.second_model or SECOND_MODELS.get(first_name, NONE)
        return replace(
            self,
            nn=nn,
            svm=svm,
            recipe=recipe,
            esm_model=_absolute(self.esm_model),
            second_model=_absolute(second_model),
        )

    def pinned(self, progress: Progress) -> "Recipe":
        """Of a resolved recipe: with each language model that it uses tied to the hub's present revision."""
        first, second = self.esm_model, self.second_model
        if self.recipe == BEST or "esm" in self.names.values():
            first = find_checkpoint(first, progress).pinned
        if self.recipe == BEST and second and second != NONE:
            second = find_checkpoint(second, progress).pinned
        return replace(self, esm_model=first, second_model=second)

    def _usual_recipe(self, domains: Domains) -> str:
        if self.nn or self.svm:
            return PLAIN
        able = installed() and all(domain.has("sequence") for domain in domains)
        return os.environ.get("PUNT_RECIPE") or (BEST if able else PLAIN)

    @property
    def names(self) -> dict[str, str]:
        named: dict[str, str | None] = {"nn": self.nn, "svm": self.svm}
        return {scorer_name: name for scorer_name, name in named.items() if name and name != NONE}

    @property
    def models(self) -> list[str]:
        return [model for model in (self.esm_model, self.second_model) if model and model != NONE]

    def scorers(self, runner: Runner) -> dict[str, Scorer]:
        """Refuses at once if a program is missing."""
        options = {"esm": {"esm_model": self.esm_model}}
        scorers = {scorer_name: make_scorer(name, options.get(name)) for scorer_name, name in self.names.items()}
        for scorer in scorers.values():
            scorer.make_ready(runner.progress)
        return with_profile_db(scorers, self.profile_db, runner)


def _usual_scorer(recipe: str, domains: Domains) -> str:
    """A file holds one kind of domain, and coordinates always come with 3Di states."""
    if recipe == BEST:
        return "3di" if domains[0].has("states") else "esm"
    if domains[0].has("trace"):
        return "mammoth"
    return "3di" if domains[0].has("states") else "sw"


def _absolute(model: str) -> str:
    """A model in a folder must be found from anywhere; a name on the hub stays as it is."""
    return str(Path(model).absolute()) if Path(model).is_dir() else model


def with_profile_db(scorers: Mapping[str, Scorer], path: str | Path | None, runner: Runner) -> dict[str, Scorer]:
    if not path:
        return dict(scorers)
    from punt_gui.scorers.sequence.profile_db import profile_options

    takers = [
        scorer_name
        for scorer_name, scorer in scorers.items()
        if "profile_db" in (field.name for field in fields(scorer))
    ]
    if not takers:
        raise PuntError(f"{path}: only the scorers psiblast and profile use a profile database")
    options = profile_options(path, runner)
    return {
        scorer_name: replace(scorer, **options) if scorer_name in takers else scorer
        for scorer_name, scorer in scorers.items()
    }
