"""A web server on this machine with made-up releases, laid out as SCOPe's, CATH's and ECOD's sites are."""

import hashlib
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np

ASTRAL = "scopeseq-2.08/astral-scopedom-seqres-gd-sel-gs-bib-40-2.08.fa"
DESCRIPTIONS = "parse/dir.des.scope.2.08-stable.txt"
CLASSES, MEMBERS = range(1, 4), range(12)


def _domains():
    random, letters = np.random.default_rng(0), np.array(list("ACDEFGHIKLMNPQRSTVWY"))
    for code in CLASSES:
        ancestor = random.choice(letters, 50)
        for member in MEMBERS:
            sequence = "".join(np.where(random.random(50) < 0.3, random.choice(letters, 50), ancestor))
            yield f"{code}x{member:02}", code, member // 3 + 1, sequence


def scop_descriptions(codes):
    lines = (f"{46000 + at}\tsf\t{code}\t-\tMade-up {code}\n" for at, code in enumerate(codes))
    return "# dir.des.scope.txt\n" + "".join(lines)


def published_files():
    domains, cath = list(_domains()), "v4_4_0/cath-classification-data/cath-"
    ecod_header = "uid ecod_domain_id manual_rep f_id pdb chain architecture_name x_name h_name t_name f_name"
    texts = {
        ASTRAL: [f">d{pdb}a_ a.{c}.1.{f} (A:) Made up\n{sequence.lower()}\n" for pdb, c, f, sequence in domains],
        DESCRIPTIONS: [scop_descriptions(f"a.{c}.1" for c in CLASSES)],
        "v4_4_0/sequence-data/cath-domain-seqs-S35-v4_4_0.fa": [
            f">cath|4_4_0|{pdb}A01/{('1-50', '10(A)-30_41-70', '-2-47', '1-20_31-60')[f - 1]}\n{sequence}\n"
            for pdb, _, f, sequence in domains
        ],
        f"{cath}domain-list-S35-v4_4_0.txt": [
            f"{pdb}A01     1    10     8  {c}0  {f}     1     1     1     1    50 1.000\n" for pdb, c, f, _ in domains
        ],
        f"{cath}names-v4_4_0.txt": [f"1.10.8.{c}0    {c}x00A01    :Made-up {c}\n" for c in CLASSES],
        "ecod.v295.2.F40.fa": [
            f">{uid}|e{pdb}A1|{c}.1.1.{f}\n{sequence}\n" for uid, (pdb, c, f, sequence) in enumerate(domains)
        ],
        "ecod.v295.2.F40.domains.txt": [
            "# ECOD Domain List\n" + ecod_header.replace(" ", "\t") + "\n",
            *(
                f"{uid}\te{pdb}A1\tFalse\t{c}.1.1.{f}\t{pdb}\tA\tbeta barrels\tX\tMade-up {c}\tT\tF\n"
                for uid, (pdb, c, f, _) in enumerate(domains)
            ),
        ],
    }
    files = {path: "".join(lines).encode() for path, lines in texts.items()}
    sums = (f"{hashlib.md5(content).hexdigest()}  {path}\n" for path, content in files.items() if "ecod" in path)
    return files | {"ecod.v295.2.md5": "".join(sums).encode()}


class Mirror(ThreadingHTTPServer):
    """Each answer is cut after the next of `cuts` bytes, or is the next of `statuses`, while there are any."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.asked, self.cuts, self.statuses = published_files(), [], [], []
        self.takes_ranges = self.heeds_if_range = True


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, wanted = self.server, re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start, content = int(wanted[1]) if wanted else 0, mirror.files.get(self.path[1:])
        mirror.asked.append((self.path[1:], start))
        if mirror.statuses or content is None:
            return self.send_error(mirror.statuses.pop(0) if mirror.statuses else 404)
        tag = f'"{hashlib.md5(content).hexdigest()}"'
        if not mirror.takes_ranges or (mirror.heeds_if_range and self.headers.get("If-Range") != tag):
            start = 0
        if start and start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start:][: mirror.cuts.pop(0) if mirror.cuts else None])

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Mirror() as mirror:
        thread = Thread(target=mirror.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield mirror
        finally:
            mirror.shutdown()
            thread.join()
