"""What tuning measured, kept with the setting and the scores that it holds for."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from punt_gui.core.progress import Progress, silent
from punt_gui.study.json_value import JsonValue
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study


@dataclass(frozen=True)
class Tuned:
    """`measured` is tuning's own JSON object, which nothing here looks into. `basis` is a checksum of the study."""

    settings: Settings
    basis: str
    measured: Mapping[str, Any]

    @classmethod
    def of(cls, study: Study, settings: Settings, measured: Mapping[str, Any]) -> "Tuned":
        """`study` has the curator's corrected references, as in `figures_for`."""
        return cls(settings, _basis(study, settings, silent), json.loads(json.dumps(measured)))

    def figures_for(self, study: Study, settings: Settings, progress: Progress = silent) -> Mapping[str, Any] | None:
        """None after a change of the setting, of a reference's class, or of the study's scores, labels or split."""
        same_overrides = set(settings.overrides) == set(self.settings.overrides)
        same_setting = same_overrides and replace(settings, overrides=self.settings.overrides) == self.settings
        return self.measured if same_setting and _basis(study, settings, progress) == self.basis else None

    def to_json(self) -> dict[str, Any]:
        return {"settings": self.settings.to_json(), "basis": self.basis, "measured": dict(self.measured)}

    @classmethod
    def from_json(cls, data: JsonValue) -> "Tuned":
        return cls(Settings.from_json(data["settings"]), data["basis"].text(), data["measured"].opaque_object())


def _basis(study: Study, settings: Settings, progress: Progress) -> str:
    arrays: list[np.ndarray] = [study.truth, study.labels.splits.astype(np.int8), study.labels.family_codes]
    for scorer in settings.stages:
        top = study.ranking(scorer, settings.neighbours, progress).top
        arrays += [top.classes, np.nan_to_num(top.scores)]
    checksum = 0
    for array in arrays:
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return f"{checksum:08x}"
