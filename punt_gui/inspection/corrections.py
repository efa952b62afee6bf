"""A curator's corrected labels, in a table and in words."""

from collections.abc import Mapping

from punt_gui.plotting.table import Table
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.study import Study


def corrections_table(study: Study, corrections: Mapping[str, str]) -> Table:
    """`study` has its own labels. A correction may outlive its domain, as after a new import."""
    labels, rows = study.labels, []
    for domain, corrected in sorted(corrections.items()):
        if (row := labels.row_of.get(domain)) is None:
            rows.append((domain, "not in the study", "", study.tree.label(corrected)))
        else:
            role = "reference" if labels.is_reference[row] else "test"
            rows.append((domain, role, study.tree.label(labels.classes[row]), study.tree.label(corrected)))
    return Table("Corrected labels", ("Domain", "Role", "Label", "Corrected to"), rows)


def unused_corrections(study: Study, corrections: Mapping[str, str]) -> str:
    """A remark on corrections of domains that the study lacks; "" if there are none."""
    unused = [domain for domain in corrections if domain not in study.labels.row_of]
    if not unused:
        return ""
    return f"corrections that are unused, since the study has no such domain: {len(unused):,}, such as {unused[0]!r}"


def fitted_parts(study: Study) -> str:
    """The scorers that were fitted on the references' classes, which a correction does not fit anew; "" if none."""
    return " and ".join(
        f"the {scorer_title(scorer)}" for scorer, scores in study.scorers.items() if not scores.pairwise
    )
