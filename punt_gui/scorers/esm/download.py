"""A model's file from the Hugging Face hub, with progress."""

from concurrent.futures import Future, wait
from pathlib import Path
from threading import Event, Thread
from typing import Any

from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.core.progress import Progress


def hub_file(model: str, name: str, progress: Progress) -> Path:
    """The hub is asked only for a file that is not yet on this machine.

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
            held = hub.try_to_load_from_cache(model, name)
            result.set_result(held if isinstance(held, str) else hub.hf_hub_download(model, name, tqdm_class=Bar))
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
        cause = str(failure).strip().partition("\n")[0]
        raise PuntError(
            f"{model}: no such folder, and no model of that name could be downloaded ({cause}) "
            "Name a folder with --esm-model and --second-model, or build without ESM-2 by --recipe plain."
        ) from failure
    return Path(result.result())
