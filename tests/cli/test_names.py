from punt_gui import load_policy, load_study


def names_of(study, path):
    path.write_text("class\tname\n" + "".join(f"{code}\t<Name> of {code}\n" for code in study.classes))
    return path


def test_names_attached_later_reach_the_report_the_policy_and_the_terminal(punt, small, small_file, tmp_path):
    before = punt("evaluate", small_file, "--json")
    assert punt("correct", small_file, f"{small.labels.ids[0]}={small.classes[-1]}")[0] == 0
    status, said, _ = punt("names", small_file, names_of(small, tmp_path / "names.tsv"))
    assert status == 0 and f"{len(small.classes)} of {len(small.classes)} classes have a name" in said
    assert punt("evaluate", small_file, "--json", "--original-labels") == before
    assert f"<Name> of {small.classes[-1]}" in punt("correct", small_file)[1]
    assert "a.1.1\t<Name> of a.1.1\ta All alpha proteins > a.1\n" in punt("names", small_file)[1]
    assert punt("tune", small_file, "--target-coverage", "0.5", "-o", tmp_path / "policy.json")[0] == 0
    assert load_policy(tmp_path / "policy.json").tree.name("a.1.1") == "<Name> of a.1.1"
    assert punt("report", small_file, "-o", tmp_path / "report.html")[0] == 0
    assert "&lt;Name&gt; of" in (tmp_path / "report.html").read_text()


def test_a_policy_is_named_in_place(punt, small, small_file, tmp_path):
    punt("tune", small_file, "--target-coverage", "0.5", "-o", policy := tmp_path / "policy.json")
    rules = load_policy(policy).rules
    assert punt("names", policy, names_of(small, tmp_path / "names.tsv"))[0] == 0
    assert load_policy(policy).tree.has_names and load_policy(policy).rules == rules


def test_a_bundled_study_is_never_changed(punt, tmp_path):
    (names := tmp_path / "names.tsv").write_text("a.1.1\tCarriers\n")
    status, _, problem = punt("names", "sequence", names)
    assert status == 1 and "name a copy with -o" in problem


def test_names_at_import(punt, world, tmp_path):
    scores, names = world.table("hits.tsv", world.long()), world.write("names.tsv", "a.1.1\tCarriers\nz.1.1\tOther\n")
    words = "import", "--labels", world.labels, "--nn", scores, "--names", names, "-o"
    assert "1 of 3 classes have a name; without one: b.2.1, c.3.1" in punt(*words, tmp_path / "x.punt")[1]
    assert load_study(tmp_path / "x.punt").tree.label("a.1.1") == "a.1.1 Carriers"
    assert "one of the input files" in punt(*words, names)[2]
