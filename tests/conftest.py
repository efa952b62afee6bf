import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.world import World

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PUNT_RECIPE"] = "plain"  # The default would depend on whether the esm extra is installed.
settings.register_profile(
    "punt", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("punt")


@pytest.fixture(scope="session")
def shared():
    """The third-party data and reference answers, which are kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the third-party data in ../shared")
    return folder


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own settings, notes or cache, and none asks a database's own site."""
    monkeypatch.setenv("PUNT_HOME", str(home := tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("PUNT_MIRROR", (home / "empty-mirror").as_uri())


@pytest.fixture
def punt(capsys):
    """Runs the command line, and gives its exit status, output and error output."""
    from punt_gui.cli.main import main

    def run(*words):
        capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def small():
    from tests.samples import small_study

    return small_study()


@pytest.fixture
def small_file(small, tmp_path):
    from punt_gui.study.store.study_file import save_study

    save_study(small, tmp_path / "small.punt")
    return tmp_path / "small.punt"


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    from tests.releases import write_releases

    return write_releases(tmp_path_factory.mktemp("release"))


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def mirror(private_home, monkeypatch):
    """A server of made-up releases, which `punt fetch` asks in place of the databases' sites."""
    from tests.mirror import serving

    with serving() as server:
        monkeypatch.setenv("PUNT_MIRROR", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("punt_gui.importing.fetching.download._PAUSES", (0, 0))
        yield server


@pytest.fixture(scope="session")
def model():
    """The smallest ESM-2."""
    from punt_gui.core.errors import PuntError
    from punt_gui.scorers.embedding import checkpoint

    if not checkpoint.installed():
        pytest.skip("needs the esm extra")
    try:
        checkpoint.find_checkpoint(checkpoint.SMALLEST)
    except PuntError as refusal:
        # CI has the hub within reach, and a skip there would leave the language model untested in silence.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(refusal))
    return checkpoint.SMALLEST


@pytest.fixture(scope="session")
def tiny_pack(model, tmp_path_factory):
    """The file of a pack of the superfamilies in `tests.packs`."""
    import punt_gui
    from tests.packs import write_references

    folder = tmp_path_factory.mktemp("pack")
    with punt_gui.Runner(cache=folder / "cache") as runner:
        pack = punt_gui.make_pack(write_references(folder / "references.fa"), esm_model=model, runner=runner)
    punt_gui.save_pack(pack, folder / "tiny.pack")
    return folder / "tiny.pack"
