import os

import pytest

from punt_gui.core.errors import PuntError
from punt_gui.scorers.embedding import checkpoint


@pytest.fixture(scope="session")
def model():
    if not checkpoint.installed():
        pytest.skip("needs the esm extra")
    try:
        checkpoint.find_checkpoint(checkpoint.SMALLEST)
    except PuntError as refusal:
        # CI has the hub within reach, and a skip there would leave the language model untested in silence.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(refusal))
    return checkpoint.SMALLEST
