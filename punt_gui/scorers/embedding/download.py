"""A model's file from the Hugging Face hub, with progress."""

import errno
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from punt_gui.core.arguments import argument
from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.core.progress import Progress

_ONE_DOWNLOAD = Lock()


class NotOnHub(PuntError):
    """The hub has the model, but no such file in it."""


def hub_file(model: str, name: str, progress: Progress, revision: str | None = None) -> Path:
    """The hub is asked only for a file that is not yet on this machine. The file's folder is named by its commit.

    The download has its own thread, so that a stalled one can be cancelled too.
    """
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import tqdm

    stopped, result = Event(), Future[str]()
    bars: list[Any] = []

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})
            bars.append(self)

        def update(self, n: float = 1) -> None:
            if stopped.is_set():
                raise Cancelled
            self.n += n

    def download() -> None:
        try:
            held = hub.try_to_load_from_cache(model, name, revision=revision)
            if held is hub._CACHED_NO_EXIST:
                raise hub.errors.EntryNotFoundError(f"the model has no {name}")
            if not isinstance(held, str):
                with _without_xet():
                    if stopped.is_set():
                        return
                    held = hub.hf_hub_download(model, name, revision=revision, tqdm_class=Bar)
            result.set_result(held)
        except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
            result.set_exception(error)

    Thread(target=download, daemon=True).start()
    try:
        while wait([result], timeout=0.1).not_done:
            if bars and (total := bars[0].total):
                progress(f"Downloading {Path(model).name} ({total / 1e6:,.0f} MB)", min(1, bars[0].n / total))
            else:
                progress(f"Looking for {Path(model).name}", None)
    finally:
        stopped.set()
    if failure := result.exception():
        unreachable = isinstance(failure, hub.errors.LocalEntryNotFoundError)
        absent = isinstance(failure, hub.errors.EntryNotFoundError) and not unreachable
        raise (NotOnHub if absent else PuntError)(
            f"{model}: {_cause(failure)} "
            f"Or name a folder with {argument('esm_model')} and {argument('second_model')}, "
            f"or build without ESM-2 by {argument('recipe', 'plain')}."
        ) from failure
    return Path(result.result())


@contextmanager
def _without_xet() -> Iterator[None]:
    """Download over plain HTTP. The hub's Xet client swallows the exception by which a download is cancelled.

    The switch is one for the whole process, so it is put back for any other user of the hub.
    """
    from huggingface_hub import constants

    with _ONE_DOWNLOAD:
        earlier, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_XET = earlier


def _cause(failure: BaseException) -> str:
    """Why the download failed, and the first thing to try."""
    from huggingface_hub import constants, errors

    if isinstance(failure.__cause__, errors.HfHubHTTPError):  # The hub did answer.
        failure = failure.__cause__
    status = failure.response.status_code if isinstance(failure, errors.HfHubHTTPError) else None
    said = str(failure).strip().partition("\n")[0]
    if isinstance(failure, errors.LocalEntryNotFoundError | errors.OfflineModeIsEnabled):
        why = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else "the Hugging Face hub cannot be reached"
        return f"the model is not on this machine yet, and {why}. Run this once with a network connection."
    if status in (401, 404) or isinstance(failure, errors.HFValidationError):  # It hides unknown names behind 401.
        return f"no such folder, and no model of that name and revision could be downloaded ({said}). Check the name."
    if isinstance(failure, OSError) and failure.errno in (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.ENOTDIR):
        return f"it cannot be saved in {constants.HF_HUB_CACHE} ({failure.strerror}). Set HF_HOME to another folder."
    return f"the download failed ({said}). Check the network connection, and try again."
