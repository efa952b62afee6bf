"""Made-up superfamilies, and proteins joined from new members of them."""

import numpy as np
from Bio.SeqUtils import seq3

LETTERS = np.array(list("ACDEFGHIKLMNPQRSTVWY"))
CODES = [f"{'ab'[number % 2]}.{number // 4 + 1}.{number % 4 + 1}" for number in range(24)]


def mutated(sequence, share, random):
    return "".join(
        np.where(random.random(len(sequence)) < share, random.choice(LETTERS, len(sequence)), list(sequence))
    )


def ancestor(code):
    random = np.random.default_rng(list(code.encode()))
    return "".join(random.choice(LETTERS, random.integers(50, 72)))


def member(code, family=1, seed=1000):
    """The references have the seeds 0 to 3, in families 1 and 2."""
    founder = mutated(ancestor(code), 0.15, np.random.default_rng([family, *code.encode()]))
    return mutated(founder, 0.15, np.random.default_rng([seed, family, *code.encode()]))


def write_references(path, codes=CODES, families=(1, 2)):
    records = (
        f">{code}-{family}{'wxyz'[seed]} {code}.{family}\n{member(code, family, seed)}\n"
        for code in codes
        for family in families
        for seed in range(4)
    )
    path.write_text("".join(records))
    return path


def write_structure(path, chains, first_number=1, b_factors=None, header=""):
    """Straight backbones. `b_factors` runs over all chains."""
    lines, place = [], 0
    for letter, sequence in chains.items():
        for number, code in enumerate(sequence, first_number):
            b_factor = 20 if b_factors is None else b_factors[place]
            for name, shift in (("N", -1.2), ("CA", 0), ("C", 1.2)):
                atom = (
                    f"{name:<3} {seq3(code).upper()} {letter}{number:4}    {3.8 * place + shift:8.3f}   0.000   0.000"
                )
                lines.append(f"ATOM  {len(lines) + 1:5}  {atom}  1.00{b_factor:6.2f}           {name[0]}\n")
            place += 1
        lines.append("TER\n")
    path.write_text(header + "".join(lines))
    return path
