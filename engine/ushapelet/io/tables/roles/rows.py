"""Find the ids, labels and samples of a table with a series in each row."""

import re

import numpy as np

from ushapelet.io.options import NONE
from ushapelet.io.tables import names
from ushapelet.io.tables.roles import guesses
from ushapelet.io.tables.roles.assignment import SHORTEST_SERIES, Roles

# The UCR archive's files always start with the label.
ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)")


def find_row_roles(roles: Roles, stem: str) -> None:
    table, options = roles.table, roles.options
    distinct = [column for column in roles.text() if len(table.groups(column)[1]) == table.rows]
    if roles.id is None and options.id_column is None:
        named = [column for column in roles.text() if names.names_id(table.header[column])]
        ranked = [i for i in named if i in distinct] + named + distinct + roles.counters
        roles.id = next(iter(ranked), None)
    if roles.label is None and options.label_column is None:
        recurring = [i for i in roles.text() if i not in distinct]
        roles.label = next((i for i in recurring if not names.names_id(table.header[i])), None)
    if roles.values:
        return
    _set_aside_odd_names(roles)
    if all(name.isdigit() or not name for name in table.header):
        _find_among_numbers(roles, stem)
    if table.width < min(SHORTEST_SERIES, table.rows / 4) and not options.layout:
        roles.notes.append(
            "Each row was read as a series, and the rows are very short. If each column is a "
            'series, set "layout" to "columns".'
        )


def _set_aside_odd_names(roles: Roles) -> None:
    """In "age, t1, t2, t3...", only the numbered columns are samples."""
    table = roles.table
    numeric = [column for column in roles.rest() if table.holds(column, np.ndarray)]
    if not roles.named or not numeric:
        return
    shapes = [
        re.sub(r"-?[\d.][\d.,]*(?:[eE][-+]\d+)?", "0", table.header[column]) for column in numeric
    ]
    usual = shapes[len(shapes) // 2]
    samples = [column for column, shape in zip(numeric, shapes, strict=True) if shape == usual]
    if "0" in usual and max(3, 0.6 * len(numeric)) <= len(samples) < len(numeric):
        roles.values = samples


def _find_among_numbers(roles: Roles, stem: str) -> None:
    """An id and a label before the samples, or a label after them."""
    table, options = roles.table, roles.options
    for side in (1, 1, -1):
        numeric = roles.numeric()[::side]
        if len(numeric) < 3:
            return
        edge = numeric[0]
        role = guesses.edge_role(table.numbers(edge), table.matrix(numeric[1:12]))
        if edge == 0 and ARCHIVE_NAME.fullmatch(stem) and guesses.is_whole(table.numbers(0)):
            role = "label"
        if role == "id" and side == 1 and roles.id is None and options.id_column is None:
            roles.id = edge
        elif roles.label is not None or options.label_column == NONE:
            return
        elif role == "label" and (side == 1 or np.ptp(table.numbers(edge))):
            roles.label = edge
        elif role == "doubtful" and edge == 0:
            roles.notes.append(
                "Column 1 holds a few whole numbers, like the columns after it, and was read as "
                'signal. If it holds labels, set "label_column" to 1.'
            )
            return
