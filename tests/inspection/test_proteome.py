import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.inspection.proteome import Proteome, next_domain_note, parts_listing, parts_of
from punt_gui.predicting.annotating.domains import AnnotatedProtein
from tests.annotated import found, made_up_annotations


@given(st.integers(1, 30), st.integers(0, 99), st.floats(0.001, 1))
def test_the_arrays_agree_with_the_proteins(size, seed, target):
    annotations = made_up_annotations(size, seed).at(target)
    proteome = Proteome(annotations)
    expected = annotations.n_domains, annotations.n_annotated, annotations.residue_share
    assert proteome.figures(target) == pytest.approx(expected)
    codes = [[domain.predicted for domain in protein.domains(target)] for protein in annotations.proteins]
    for (kind, search), fits in {
        ("bare", ""): lambda own: not own,
        ("several", ""): lambda own: len(own) > 1,
        ("all", " B.1"): lambda own: {"b.1.1", "b.1.2"} & set(own),
        ("annotated", "protein_"): bool,
    }.items():
        assert proteome.listed(target, kind, search).tolist() == [at for at, own in enumerate(codes) if fits(own)]


def test_a_structures_parts_have_its_own_numbers():
    candidates = found("a.1.1", 0.01, (1, 20), (81, 100), name="Host"), found("b.1.1", 0.1203, (21, 80))
    protein = AnnotatedProtein("1abc_A", 100, candidates, tuple(map(str, range(-4, 96))))
    assert list(parts_listing(protein, parts_of(protein, 0.05)).rows()) == [
        ("-4–15, 76–95", "a.1.1 Host", "d1refa_", "99.0%", "1.0%"),
        ("16–75", "unexplained", "", "", ""),
    ]
    assert next_domain_note(protein, 0.05) == "A target of 12.1% would add b.1.1 at 16–75."
    assert next_domain_note(protein, 0.121) == ""
