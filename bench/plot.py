#!/usr/bin/env python3
"""Draws kiln-bench's CSV as an SVG bar chart: a group for each row, with a bar for each library.

Each group has its own scale, so that rows of any size and unit can share a chart."""

import argparse
import csv
import fileinput
import sys
from collections.abc import Iterator
from xml.sax.saxutils import escape

LIBRARIES = {
    "kiln": ("Kiln", "#d9480f"),
    "kiln-clblast": ("Kiln as CLBlast", "#d9480f"),
    "kiln-blas": ("Kiln as BLAS", "#d9480f"),
    "cublas": ("cuBLAS", "#5c7c99"),
    "openblas": ("OpenBLAS", "#5c7c99"),
    "clblast": ("CLBlast", "#adb5bd"),
}
ROW_COLUMNS = ("device", "routine", "type", "size", "form", "batch", "offset")
WIDTH, MARGIN, BARS_LEFT, BARS_WIDTH, BAR_PITCH, GROUP_GAP, HEADING = 780, 16, 320, 340, 17, 14, 34

Row = tuple[str, ...]
Record = dict[str, str]
Groups = dict[Row, dict[str, Record]]


def read_groups(files: list[str]) -> Groups:
    """Maps each row's columns to its libraries' records, for those whose results were checked and right."""
    groups: Groups = {}
    with fileinput.input(files, encoding="utf-8-sig") as lines:
        records = csv.DictReader(list(lines), skipinitialspace=True)
    missing = {*ROW_COLUMNS, "library", "check", "rate", "unit"} - set(records.fieldnames or ())
    if missing:
        raise ValueError(f"this is not kiln-bench's CSV: it lacks the columns {', '.join(sorted(missing))}")
    for record in records:
        if record["check"] == "ok" and record["library"] in LIBRARIES:
            groups.setdefault(tuple(record[column] for column in ROW_COLUMNS), {})[record["library"]] = record
    if not groups:
        raise ValueError("there is no measured row to draw")
    return groups


def text(x: float, y: int, content: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(content)}</text>'


def rate_label(record: Record) -> str:
    rate, unit = float(record["rate"]), record["unit"]
    if rate >= 1000:
        rate, unit = rate / 1000, "T" + unit[1:]
    return f"{rate:.3g} {unit}" if rate < 100 else f"{rate:.0f} {unit}"


def draw_group(y: int, row: Row, records: dict[str, Record]) -> Iterator[str]:
    _, routine, element_type, size, form, batch, offset = row
    details = [size.replace("x", "×"), form, f"batch {batch}" * (batch != "1"), f"offset {offset}" * (offset != "0")]
    yield text(MARGIN, y + 11, f"{routine.upper()} {element_type.upper()}", 'font-weight="bold"')
    yield text(MARGIN, y + 11 + BAR_PITCH, ", ".join(filter(None, details)), 'fill="#666"')
    fastest = max(float(record["rate"]) for record in records.values())
    for library, record in records.items():
        name, colour = LIBRARIES[library]
        length = max(BARS_WIDTH * float(record["rate"]) / fastest, 1)
        yield text(BARS_LEFT - 8, y + 11, name, 'text-anchor="end"')
        yield f'<rect x="{BARS_LEFT}" y="{y}" width="{length:.1f}" height="{BAR_PITCH - 3}" fill="{colour}"/>'
        yield text(BARS_LEFT + length + 8, y + 11, rate_label(record))
        y += BAR_PITCH


def draw(groups: Groups) -> str:
    shapes, y, device = [], MARGIN, None
    for row, records in groups.items():
        if row[0] != device:
            device = row[0]
            shapes.append(text(MARGIN, y + 14, device, 'font-size="16" font-weight="bold"'))
            y += HEADING
        shapes += draw_group(y, row, records)
        y += max(len(records), 2) * BAR_PITCH + GROUP_GAP
    style = 'font-family="sans-serif" font-size="12" fill="#222"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" {style}>'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="CSV files; standard input if there are none")
    try:
        sys.stdout.buffer.write(draw(read_groups(parser.parse_args().files)).encode())
    except (OSError, TypeError, ValueError, csv.Error) as error:
        sys.exit(f"plot.py: {error}")
