"""Tell a file's format, by its name or else by how it begins."""

import re
from itertools import pairwise
from pathlib import PurePath

from ..machine.errors import InputError, unknown
from .delimited import ROWS_ABOVE_HEADER, SEPARATORS
from .opening import Member
from .options import Options

# Each format, with the endings of its files' names.
SUFFIXES = {
    "text": "",
    "csv": ".csv .tsv .tab",
    "excel": ".xlsx .xlsm",
    "json": "",
    "jsonl": ".jsonl .ndjson",
    "word": ".docx .docm",
    "pdf": ".pdf",
    "html": ".html .htm .xhtml",
    "tei": "",
    "subtitles": ".srt .vtt",
    "conllu": ".conllu .conll",
    "bnc": "",
    "mediawiki": "",
    "wikiextractor": "",
    "wikitext": "",
}
# How their files begin. The first that matches counts.
_XML_ROOT = r"(<[?!][^>]*>[^<]*)*<"
_BEGINNINGS = {
    "pdf": r"%PDF-",
    "wikiextractor": r"<doc ",
    "bnc": _XML_ROOT + "bncDoc",
    "mediawiki": _XML_ROOT + "mediawiki",
    "tei": r"(?=<)[\s\S]*<(\w+:)?(TEI|teiCorpus)\b",
    "html": r"(?i)<!doctype html|" + _XML_ROOT + "html",
    "conllu": r"# (sent_id|newdoc|global\.columns)",
    "json": r'\[\s*\{\s*"|\{\s*\n\s*"[^"\n]+"\s*:',
    "jsonl": r'\{ *"[^"\n]+" *:',
    "subtitles": r"[\s\S]{0,200}\d\d:\d\d[.,]\d{3} *--> *\d",
}
_NOT_READ = {
    ".doc .odt .rtf .pages .wpd .epub .mht .mhtml .ppt .pptx .odp": "save it as docx or as plain text",
    ".xls .xlsb .ods .numbers .parquet .feather .sav .dta .rds .rdata .sqlite": "save it as xlsx or CSV",
    ".7z .rar .zip": "unpack it first",
    ".mp3 .m4a .wav .mp4 .mov": "give a transcript",
}
_NOT_READ_BY_CONTENT = {
    b"{\\rtf": "is RTF, which is not read: save it as docx or as plain text",
    b"\xd0\xcf\x11\xe0": "is an old Office file, or has a password: save it as a plain docx or xlsx",
}


def format_of(member: Member, options: Options) -> str:
    """One of SUFFIXES' keys. A format that is not read is refused by name."""
    if options.format is not None:
        if options.format not in list(SUFFIXES):
            raise unknown("format", options.format, SUFFIXES)
        return options.format
    _refuse_other_formats(member)
    for name, suffixes in SUFFIXES.items():
        if member.suffix in suffixes.split():
            return name
    for name, beginning in _BEGINNINGS.items():
        if re.match(beginning, member.beginning):
            return name
    if member.suffix == ".json":
        return "json"
    if member.suffix == ".xml" or member.beginning.startswith("<?xml"):
        raise InputError(f"{member.name} is XML, but not TEI, the BNC's or MediaWiki's: format='html' takes any text.")
    if member.head.startswith(b"PK\x03\x04"):
        raise InputError(f"{member.name} is a zip or an Office file: let its name end in .zip, .docx or .xlsx.")
    if re.fullmatch(r"wiki\.(train|valid|test)\.(raw|tokens)", PurePath(member.name).name):
        return "wikitext"
    return "csv" if _is_a_table(member, options) else "text"


def _refuse_other_formats(member: Member) -> None:
    for suffixes, advice in _NOT_READ.items():
        if member.suffix in suffixes.split():
            raise InputError(f"{member.name} is a {member.suffix} file, which is not read: {advice}, or move it away.")
    for magic, problem in _NOT_READ_BY_CONTENT.items():
        if member.head.startswith(magic):
            raise InputError(f"{member.name} {problem}.")


def _is_a_table(member: Member, options: Options) -> bool:
    """Whether a file that could be plain text has a header with the column of texts."""
    if options.header is not None or (options.column and has_columns(member)):
        return True
    lines = [line for line in member.beginning.casefold().splitlines()[:ROWS_ABOVE_HEADER] if line.strip()]
    for separator in SEPARATORS:
        for line, following in pairwise(lines):
            cells = [cell.strip(' "') for cell in line.split(separator)]
            if options.heading not in cells:
                continue
            if len(cells) == 1:
                return bool(options.column) and line == lines[0]
            is_prose = separator != "\t" and f"{separator} " in line  # "sound, text, and image"
            if not is_prose and (following.count(separator) >= len(cells) - 1 or f'{separator}"' in following):
                return True
    return False


def has_columns(member: Member) -> bool:
    """Whether tabs cut each of the first lines into equally many cells."""
    lines = [line.strip() for line in member.beginning.splitlines()[:ROWS_ABOVE_HEADER] if line.strip()]
    tabs = {line.count("\t") for line in lines[:-1] or lines}  # the last may be cut short
    return len(lines) > 1 and len(tabs) == 1 and tabs != {0}
