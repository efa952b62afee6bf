"""A list beside the details of its current item."""

from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from punt_gui.gui.theme import GAP

_SHARES = 41, 59


class ListAndDetail(QSplitter):
    def __init__(self, listed: QWidget, detail: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=GAP)
        for place, part in enumerate((listed, detail)):
            self.addWidget(part)
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            self.setStretchFactor(place, 1)
        self.setSizes([100 * share for share in _SHARES])
