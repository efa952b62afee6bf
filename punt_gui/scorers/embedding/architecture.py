"""What a model's `config.json` says of its network. Each key is honoured, known to change nothing, or refused."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from punt_gui.core.errors import PuntError

ROTARY_BASE = 10000.0
# The one value that Punt computes, and what a file that lacks the key means.
_FIXED: dict[str, tuple[Any, Any]] = {
    "model_type": ("esm", None),
    "position_embedding_type": ("rotary", "absolute"),
    "hidden_act": ("gelu", "gelu"),
    "rope_theta": (ROTARY_BASE, ROTARY_BASE),
    **dict.fromkeys(("emb_layer_norm_before", "is_folding_model", "is_decoder", "add_cross_attention"), (None, None)),
    **dict.fromkeys(
        ("esmfold_config", "pruned_heads", "quantization_config", "rope_scaling", "auto_map"), (None, None)
    ),
}
_HONOURED = {
    *("num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size", "vocab_size"),
    *("max_position_embeddings", "token_dropout", "layer_norm_eps"),
}
# These concern training, a task's head, or tokens and outputs that Punt does not use.
_IDLE = {
    *("architectures", "transformers_version", "dtype", "torch_dtype", "use_cache", "vocab_list", "return_dict"),
    *("initializer_range", "attention_probs_dropout_prob", "hidden_dropout_prob", "classifier_dropout"),
    *("mask_token_id", "pad_token_id", "bos_token_id", "eos_token_id", "tie_word_embeddings"),
    *("id2label", "label2id", "num_labels", "problem_type", "finetuning_task", "gradient_checkpointing"),
    *("output_attentions", "output_hidden_states", "chunk_size_feed_forward"),
}
_UNREAD_POSITIONS = 4  # Two for padding, and the tokens at the start and the end.
_SHORTEST_WINDOW = 64


class Architecture(NamedTuple):
    """The defaults are those of every published ESM-2."""

    layers: int
    width: int
    heads: int
    inner_width: int
    vocabulary_size: int
    window: int = 1022  # The most residues that the model was trained on.
    token_dropout: bool = True
    norm_epsilon: float = 1e-5

    @classmethod
    def from_config(cls, config: Mapping[str, Any], place: str) -> "Architecture":
        """A key that is left out means what it does to the transformers library."""
        for key, (supported, default) in _FIXED.items():
            if ((value := dict(config).get(key, default)) or None) != supported:
                raise PuntError(f"{place} has {key} = {value!r}, so it is not an ESM-2 model. Choose another model.")
        if unknown := [key for key in config if key not in {*_FIXED, *_HONOURED, *_IDLE} and key[:1] != "_"]:
            raise PuntError(
                f"{place} has keys that Punt does not know: {', '.join(unknown)}. "
                "If they do not change the embeddings, remove them from a copy of the model's folder."
            )
        found = cls(
            layers=int(config["num_hidden_layers"]),
            width=int(config["hidden_size"]),
            heads=int(config["num_attention_heads"]),
            inner_width=int(config["intermediate_size"]),
            vocabulary_size=int(config["vocab_size"]),
            window=int(config.get("max_position_embeddings", 1026)) - _UNREAD_POSITIONS,
            token_dropout=bool(config.get("token_dropout")),
            norm_epsilon=float(config.get("layer_norm_eps", 1e-12)),
        )
        if min(found.layers, found.width, found.heads) < 1 or found.width % (2 * found.heads):
            raise PuntError(f"{place} needs at least one layer, and a hidden_size that gives each head an even size")
        if found.window < _SHORTEST_WINDOW:
            raise PuntError(f"{place} needs max_position_embeddings of {_SHORTEST_WINDOW + _UNREAD_POSITIONS} or more")
        return found

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    @property
    def departures(self) -> dict[str, Any]:
        """The settings that differ from the published models'."""
        return {name: value for name, usual in self._field_defaults.items() if (value := getattr(self, name)) != usual}
