"""Applies the diagnostics' fixes."""

from collections.abc import Callable, Iterable, Mapping

from llmvendor.diagnostics.diagnostic import Edit
from llmvendor.diagnostics.masking import masked, printable, secret_ranges
from llmvendor.diagnostics.source import Source
from llmvendor.pipeline.result import Analysis

_MOST_PASSES = 10


def apply_fixes(text: str, fixes: Iterable[tuple[Edit, ...]]) -> str:
    """A fix that overlaps an earlier one waits for the next pass."""
    touched: set[int] = set()
    edits: list[Edit] = []
    for fix in fixes:
        if touched.isdisjoint(offsets := {at for edit in fix for at in range(edit.start, edit.end + 1)}):
            touched |= offsets
            edits += fix
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def fix_all(
    analysis: Analysis, analyse_again: Callable[[Source, Mapping[str, Source]], Analysis]
) -> tuple[Analysis, dict[str, tuple[Source, str]]]:
    """What is left, and for each changed file its source before and its text after. Nothing is written."""
    originals: dict[str, Source] = {}
    edited: dict[str, Source] = {}
    for _ in range(_MOST_PASSES):
        fixes: dict[str, list[tuple[Edit, ...]]] = {}
        for found in analysis.diagnostics:
            if found.fix:
                fixes.setdefault(found.file, []).append(found.fix)
        if not fixes:
            break
        for label, source in {source.label: source for source in analysis.sources}.items():
            if label in fixes:
                originals.setdefault(label, source)
                edited[label] = Source(label, apply_fixes(source.text, fixes[label]), source.path)
        analysis = analyse_again(edited.get(analysis.source.label, analysis.source), edited)
    return analysis, {label: (originals[label], source.text) for label, source in edited.items()}


def preview(source: Source, fixed: str) -> str:
    """A unified diff, with secrets masked."""
    from difflib import unified_diff

    before, after = (_lines(masked(text, secret_ranges(text))) for text in (source.text, fixed))
    patch = "\n".join(unified_diff(before, after, source.label, source.label, lineterm=""))
    return "".join("\t".join(map(printable, line.split("\t"))) + "\n" for line in patch.splitlines())


def _lines(text: str) -> list[str]:
    lines = text.splitlines()
    if lines and not text.endswith(("\n", "\r")):
        lines[-1] += "\n\\ No newline at end of file"
    return lines
