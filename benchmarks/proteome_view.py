"""The processor time of a frame as the target error moves over 20,000 annotated proteins, which are made up."""

import time

import numpy as np
from PySide6.QtWidgets import QApplication

from punt_gui.gui.launch import show
from punt_gui.inspection.proteome import Proteome
from punt_gui.session.annotating import AnnotationRequest, AnnotationRun
from tests.annotated import made_up_annotations


def main():
    window, annotations = show("sequence"), made_up_annotations(20_000)
    window.resize(1920, 1080)
    page = window.views.bring_up("Classify").proteins
    page.show_run((AnnotationRun(AnnotationRequest(), annotations, "made up"), Proteome(annotations)), is_new=True)
    slider = page.results.target.slider
    for search in ("", "b.1"):
        page.results.search.setText(search)
        QApplication.processEvents()
        frames = []
        for stop in range(slider.maximum() + 1):
            start = time.thread_time()
            slider.setValue(stop)
            QApplication.processEvents()
            frames.append(1000 * (time.thread_time() - start))
        print(f"search {search!r}: median {np.median(frames):.1f} ms, worst {max(frames):.1f} ms")
    window.close()


if __name__ == "__main__":
    main()
