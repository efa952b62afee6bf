"""Formats that people bring and that Punt does not read. Each is refused by name, with what to do instead."""

import re

_AS_TABLE = "save the table as CSV or Parquet, or the matrix as .npy"
_AS_BLAST_TABLE = "search with -outfmt 7"
_AS_COORDINATES = "save it as PDB or mmCIF"
_AS_FASTA = "save the sequences as FASTA"
_UNPACK = "unpack it first"

# (How the file starts, what it is, what to do).
_FORMATS = (
    (rb"\x89HDF\r\n", "an HDF5 file", f"give it as embeddings if it holds those, or else {_AS_TABLE}"),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", _AS_TABLE),
    (rb"(RD[XB][23]\n)?X\n\0\0\0[\2\3]", "R's own format (.rds or .RData)", _AS_TABLE),
    (rb"ARROW1\0|FEA1\0", "a Feather file", _AS_TABLE),
    (rb"SQLite format 3\0", "an SQLite database", _AS_TABLE),
    (rb"\x80[\2-\5]", "a Python pickle, which can run code", _AS_TABLE),
    (rb"%PDF-", "a PDF file", _AS_TABLE),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7-Zip or RAR archive", _UNPACK),
    (rb".{257}ustar[\0 ]", "a tar archive", _UNPACK),
    (rb"\x6b\xe3\x3e\x6d\x47\x53\x0e\x3c", "a DIAMOND archive (.daa)", "make a table of it with `diamond view`"),
    (rb"[\x83-\x8f\xde].{0,200}\xaadataBlocks", "BinaryCIF", _AS_COORDINATES),
    (rb"[\x83-\x8f\xde].*\xabmmtfVersion", "MMTF", _AS_COORDINATES),
    (rb"FCMP.{0,60}\0", "a Foldcomp file", "unpack it with `foldcomp decompress`"),
    (rb"<\?xml.{0,200}<PDBx:datablock", "PDBML", _AS_COORDINATES),
    (rb'\s*\{\s*"data_\w+"\s*:', "mmJSON", _AS_COORDINATES),
    (rb"\s*Query +\S[^\n]*\nMatch_columns ", "an HH-suite report (.hhr), for reading by eye", "search with -blasttab"),
    (rb"\s*(T?BLAST[NPX]|(PSI|RPS|DELTA)-?BLAST) \d", "a BLAST report, for reading by eye", _AS_BLAST_TABLE),
    (rb"\s*# (hmmscan|hmmsearch|phmmer|jackhmmer) ::", "a HMMER report, for reading by eye", "search with --tblout"),
    (rb"\s*\*{20,}\s+\*\s+(TM|US)-align ", "a TM-align or US-align report", "use US-align's -outfmt 2"),
    (rb"\s*(Blast4-archive|Seq-annot) ::=", "BLAST's ASN.1", _AS_BLAST_TABLE),
    (rb'\s*\{\s*"Blast(Output2|JSON)"', "BLAST's JSON", _AS_BLAST_TABLE),
    (rb"@(HD\tVN|SQ\tSN):", "a SAM file", "have the program write BLAST's table"),
    (rb"HMMER[23][/.]|HHsearch \d", "a profile HMM", "search with it, and give the table of hits"),
    (rb"# STOCKHOLM 1|CLUSTAL [^\n]*alignment", "a Stockholm or Clustal alignment", _AS_FASTA),
    (rb"LOCUS {7}\S+ +\d+ |ID {3}\S+ +(Reviewed|Unreviewed);", "a GenBank or UniProt flat file", _AS_FASTA),
    (rb"\s*<(?i:!doctype html|html)", "a web page", "if a download failed, fetch the file again"),
    (rb"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"),
    (rb'\s*(\[\s*)?\{\s*"', "JSON", "save it as a table"),
)


def unsupported_format(start: bytes) -> str:
    """Why a file that starts so is not read; "" if it is of none of these formats."""
    for pattern, name, advice in _FORMATS:
        if re.match(pattern, start, re.DOTALL):
            return f"this is {name}. Punt does not read it; {advice}"
    return ""


def unsupported_archive(members: list[str]) -> str:
    """Why a ZIP archive that is neither a workbook nor NumPy's is not read."""
    if "content.xml" in members:
        return "this is an OpenDocument file. Punt does not read it; save it as .xlsx or CSV"
    if any(name.endswith("/data.pkl") for name in members):
        return f"this is a PyTorch file, which can run code. Punt does not read it; {_AS_TABLE}"
    return f"this ZIP archive is not an Excel workbook (.xlsx); {_UNPACK}"
