from punt_gui import load_study


def test_names_are_added_from_the_file_menu(app, small_file, tmp_path):
    (names := tmp_path / "names.tsv").write_text("class\tname\na.1.1\tCarriers\n")
    app.controller.adjust(rho1=0.25)
    app.settle()
    app.window.menus.actions["Add class names"].trigger()
    app.choose_file(names)
    assert not app.problems
    assert app.session.study.tree.name("a.1.1") == load_study(small_file).tree.name("a.1.1") == "Carriers"
    assert app.session.settings.rho1 == 0.25
