"""Reading the parts of a policy file that estimate a batch's error."""

from dataclasses import replace
from itertools import pairwise

from punt_gui.core.mixture import GRID, Population
from punt_gui.study.calibration import LOWEST_FLOOR, Calibration, FoldCalibration, Rung
from punt_gui.study.fold_model import FoldModel
from punt_gui.study.hit_lists import HitLists
from punt_gui.study.json_value import BadValue, JsonValue
from punt_gui.study.offers import TRANSFORMS, StageFeatures, count_features


def read_calibration(data: JsonValue | None, n_stages: int) -> Calibration | None:
    if data is None:
        return None
    exits = tuple(_model(item, len(item["stages"].items())) for item in data.get("exits", []).items())
    rungs = tuple(
        Rung(item["floor"].number(), _populations(item["populations"]), item["ceiling"].number())
        for item in data.get("rungs", []).items()
    )
    if exits and not _rises([0, *(len(each.stages) for each in exits), n_stages]):
        raise BadValue(f"{data['exits'].path} must have ever more stages, and fewer than the policy")
    floors = [rung.floor for rung in rungs]
    if exits and (floors[:1] != [LOWEST_FLOOR] or not _rises(floors)):
        raise BadValue(f"{data.path} must have rungs whose floors rise from {LOWEST_FLOOR:g}")
    populations, folds = _populations(data["populations"]), _fold_calibration(data.optional("folds"))
    return replace(_model(data, n_stages), populations=populations, exits=exits, rungs=rungs, folds=folds)


def _fold_calibration(data: JsonValue | None) -> FoldCalibration | None:
    if data is None:
        return None
    if not 0 < (decoys_right := data["decoys_right"].share()) < 1:
        data["decoys_right"].refuse("a share above 0 and under 1")
    return FoldCalibration(_numbers(data["known"], 3), _numbers(data["novel"], 3), decoys_right, *_junk_limits(data))


def read_fold_model(data: JsonValue | None, n_stages: int) -> FoldModel | None:
    if data is None:
        return None
    stages = tuple(map(_stage_features, _items(data["stages"], n_stages)))
    model = FoldModel(data["leader"].one_of(tuple(range(n_stages))), stages)
    return replace(model, coefficients=_numbers(data["coefficients"], 1 + model.n_features))


def _junk_limits(data: JsonValue) -> list[float | None]:
    return [data[key].number() if data.optional(key) else None for key in ("junk_limit", "probe_limit")]


def _rises(values: list[float]) -> bool:
    return all(low < high for low, high in pairwise(values))


def _populations(data: JsonValue) -> tuple[Population, ...]:
    if len(data.items()) < 2:
        raise BadValue(f"{data.path} must have at least two entries")
    return tuple(map(_population, data.items()))


def _model(data: JsonValue, n_stages: int) -> Calibration:
    stages = tuple(map(_stage_features, _items(data["stages"], n_stages)))
    junk_limit, probe_limit = _junk_limits(data)
    return Calibration(
        stages,
        _numbers(data["coefficients"], 1 + count_features(stages)),
        (),
        data["ceiling"].number(),
        data["expected_novel_share"].share(),
        junk_limit,
        probe_limit,
    )


def read_hit_lists(data: JsonValue | None) -> HitLists:
    if data is None:
        return HitLists()
    usual, every = (_range(data.optional(key)) for key in ("usual_runner_up", "any_runner_up"))
    return HitLists(data["usual_length"].whole_number(), data["lone_share"].share(), usual, every)


def _stage_features(data: JsonValue) -> StageFeatures:
    unscaled = data["transform"].one_of(TRANSFORMS), data["worst"].number(), data["uses_runner_up"].boolean()
    size = StageFeatures(*unscaled).n_columns
    spreads = _numbers(data["spreads"], size)
    if min(spreads) <= 0:
        raise BadValue(f"{data['spreads'].path} must be above 0")
    return StageFeatures(*unscaled, _numbers(data["centres"], size), spreads)


def _population(data: JsonValue) -> Population:
    rejected, accepted, wrong = (
        tuple(item.share() for item in _items(data[key], len(GRID))) for key in ("rejected", "accepted", "wrong")
    )
    return Population(data["name"].text(), data["novel"].boolean(), data["hit_rate"].share(), rejected, accepted, wrong)


def _range(data: JsonValue | None) -> tuple[float, float] | None:
    if data is None:
        return None
    low, high = _numbers(data, 2)
    return low, high


def _numbers(data: JsonValue, count: int) -> tuple[float, ...]:
    return tuple(item.number() for item in _items(data, count))


def _items(data: JsonValue, count: int) -> list[JsonValue]:
    if len(data.items()) != count:
        raise BadValue(f"{data.path} must have {count} entries, not {len(data.items())}")
    return data.items()
