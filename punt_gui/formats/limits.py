"""The most that an input may hold. docs/inputs.md states each of these."""

LINE_BYTES = 16 << 20
NAME_LENGTH = 1_000
NAMES = 20_000_000
COLUMNS = 1_000_000
SCORES = 2_000_000_000
EMBEDDING_FEATURES = 20_000
EMBEDDING_VALUES = 1_000_000_000
WORKBOOK_BYTES = 512 << 20
WORKBOOK_CELLS = 10_000_000
FREE_BYTES = 64 << 20  # So much may come out of a packed file of any size.
PACKING = 200  # Beyond that, bytes unpacked per byte of file.


def unpacks_too_far(packed: int, unpacked: int) -> bool:
    return unpacked > FREE_BYTES + PACKING * packed


TOO_PACKED = f"it unpacks to over {PACKING} times its size, which is past Punt's limit"
