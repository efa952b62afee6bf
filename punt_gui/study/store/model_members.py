"""A study's model as an entry of the manifest and arrays in the archive, and back."""

from typing import Any

import numpy as np

from punt_gui.study.json_value import JsonValue
from punt_gui.study.model import JunkProbe, LanguageModel, Model, ModelArrays, Option, StoredClassifier, StoredFusion
from punt_gui.study.scorer_names import FUSED, NN, SVM
from punt_gui.study.store.archive import ArchiveReader

FORMAT_1_READOUT = "full"  # ESM-2 was read to its last layer, in floating point.


def model_members(model: Model) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The manifest's entry, and the arrays by their place in the archive."""
    members: dict[str, np.ndarray] = {}

    def stored(arrays: ModelArrays, folder: str) -> dict[str, Any]:
        members.update({f"{folder}/{name}": array for name, array in arrays.items()})
        return {"folder": folder, "arrays": list(arrays)}

    entry: dict[str, Any] = {"recipe": dict(model.recipe), **stored(model.arrays, "model")}
    entry["classifiers"] = {
        name: vars(classifier) | stored(classifier.arrays, f"model/classifiers/{number}")
        for number, (name, classifier) in enumerate(model.classifiers.items(), 1)
    }
    entry["fusions"] = {
        name: vars(fusion) | stored(fusion.arrays, f"model/fusions/{number}")
        for number, (name, fusion) in enumerate(model.fusions.items(), 1)
    }
    entry["junk_probes"] = [
        {"language_model": probe.language_model, "bias": probe.bias}
        | stored(ModelArrays(weights=probe.weights, rows=probe.rows, junk=probe.junk), f"model/junk_probes/{number}")
        for number, probe in enumerate(model.junk_probes, 1)
    ]
    entry["near_copy_error"] = model.near_copy_error
    return entry, members


def read_model(archive: ArchiveReader, entry: dict[str, Any]) -> Model:
    data = JsonValue(entry if "classifiers" in entry else _from_format_1(entry), "model")
    return Model(
        _options(data["recipe"]),
        {name: _classifier(archive, part) for name, part in data["classifiers"].entries().items()},
        {name: _fusion(archive, part) for name, part in data["fusions"].entries().items()},
        _arrays(archive, data),
        tuple(_junk_probe(archive, probe) for probe in data.get("junk_probes", []).items()),
        error.share() if (error := data.optional("near_copy_error")) else None,
    )


def _junk_probe(archive: ArchiveReader, data: JsonValue) -> JunkProbe:
    arrays = _arrays(archive, data)
    return JunkProbe(
        data["language_model"].text(), arrays["weights"], data["bias"].number(), arrays["rows"], arrays["junk"]
    )


def _classifier(archive: ArchiveReader, data: JsonValue) -> StoredClassifier:
    power = data.optional("kernel_power")
    return StoredClassifier(
        data["scorer"].text(),
        _options(data["options"]),
        data["revision"].whole_number(),
        _arrays(archive, data),
        power.number() if power else None,
    )


def _fusion(archive: ArchiveReader, data: JsonValue) -> StoredFusion:
    return StoredFusion(
        data["revision"].whole_number(),
        tuple(data["evidence_sources"].texts()),
        tuple(data["class_tables"].texts()),
        _arrays(archive, data),
        tuple(LanguageModel(*model.texts()) for model in data["language_models"].items()),
        data.get("projects_embeddings", False).boolean(),
    )


def _options(data: JsonValue) -> dict[str, Option]:
    for value in data.entries().values():
        if not isinstance(value.raw, Option):
            value.refuse("text, a number, true, false or null")
    return dict(data.raw)


def _arrays(archive: ArchiveReader, data: JsonValue) -> ModelArrays:
    return ModelArrays({name: archive.array(f"{data['folder'].text()}/{name}") for name in data["arrays"].texts()})


def _from_format_1(entry: dict[str, Any]) -> dict[str, Any]:
    """There `recipe` held the entries "build", "nn", "svm" and "fused", and one list named all arrays."""
    parts, paths = entry["recipe"], entry["arrays"]

    def arrays_of(part: str) -> dict[str, Any]:
        names = [path.removeprefix(f"{part}/") for path in paths if path.startswith(f"{part}/")]
        return {"folder": f"model/{part}", "arrays": names}

    classifiers = {
        name: {**parts[name], "kernel_power": parts[name].get("power"), **arrays_of(name)}
        for name in (NN, SVM)
        if name in parts
    }
    for classifier in classifiers.values():
        if classifier["scorer"] == "esm":
            classifier["options"] = {**classifier["options"], "readout": FORMAT_1_READOUT}
    fusions = {}
    if fused := parts.get(FUSED):
        fusions[FUSED] = {
            "revision": fused["revision"],
            "evidence_sources": fused["witnesses"],
            "class_tables": [SVM] if SVM in fused["witnesses"] else [],
            "language_models": [[*model, FORMAT_1_READOUT] for model in fused.get("esm_models", [])],
            **arrays_of(FUSED),
        }
    return {
        "recipe": parts.get("build", {}),
        "folder": "model",
        "arrays": [path for path in paths if "/" not in path],
        "classifiers": classifiers,
        "fusions": fusions,
    }
