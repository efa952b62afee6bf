"""A small study in which relatives score higher, and the means to write it in any layout."""

import itertools

from punt_gui.importing.scores import read_scores


class World:
    classes = ("a.1.1", "b.2.1", "c.3.1")
    ids = tuple(f"d{kind}x{member}a_" for kind in range(3) for member in range(4))

    def __init__(self, folder):
        self.folder = folder
        self.class_of = {name: self.classes[at // 4] for at, name in enumerate(self.ids)}
        self.split_of = dict(zip(self.ids, ["train", "train", "threshold", "test"] * 3, strict=True))
        self.label_rows = [
            ["id", "class", "split"],
            *([name, self.class_of[name], self.split_of[name]] for name in self.ids),
        ]
        self.labels = self.table("labels.tsv", self.label_rows)
        self.bits = {
            (query, target): (200 if i == j else 60 if i // 4 == j // 4 else 10) + i + j / 16 + 0.25
            for (i, query), (j, target) in itertools.product(enumerate(self.ids), repeat=2)
        }
        self.margins = {
            (query, name): (1 if self.class_of[query] == name else -1) + i / 32 + j / 8 + 1 / 64
            for (i, query), (j, name) in itertools.product(enumerate(self.ids), enumerate(self.classes))
        }

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    @staticmethod
    def text(rows, separator="\t"):
        return "".join(separator.join(map(str, row)) + "\n" for row in rows)

    def table(self, name, rows, separator="\t"):
        return self.write(name, self.text(rows, separator))

    def long(self, scores=None, header=("query", "target", "bits")):
        return [list(header), *([*pair, score] for pair, score in (scores or self.bits).items())]

    def wide(self, scores, gap=""):
        rows, columns = (list(dict.fromkeys(side)) for side in zip(*scores, strict=True))
        return [["id", *columns], *([row, *(scores.get((row, name), gap) for name in columns)] for row in rows)]

    @staticmethod
    def hit(query, target, bits, evalue=None, start=1):
        evalue = f"{1e3 * 2.0**-bits:.3g}" if evalue is None else evalue
        return [query, target, 40.5, 50, 20, 1, start, start + 49, start, start + 49, evalue, bits]

    def blast(self):
        ranked = sorted(self.bits, key=lambda pair: (pair[0], -self.bits[pair]))
        return [self.hit(*pair, self.bits[pair]) for pair in ranked]

    def read(self, scores, **options):
        return read_scores(
            self.table("scores.tsv", scores) if isinstance(scores, list) else scores, self.labels, **options
        )

    def pairs(self, scores, **options):
        return {(query, target): score for query, target, score in self.read(scores, **options).pairs()}
