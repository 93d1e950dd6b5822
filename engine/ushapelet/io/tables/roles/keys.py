"""Find the columns that say which series and channel a row of a long table belongs to."""

import numpy as np
import pandas as pd

from ushapelet.io.options import NONE
from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables import names
from ushapelet.io.tables.roles import guesses
from ushapelet.io.tables.roles.assignment import Roles

_SAMPLE_ROWS = 20_000
_MOST_OFFERED = 50


class Keys:
    """A key is a column that tells apart rows with the same time."""

    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.table = table = roles.table
        self._rows: slice | np.ndarray = slice(None)
        if table.rows > _SAMPLE_ROWS:
            spread = np.random.default_rng(0).integers(table.rows, size=_SAMPLE_ROWS // 2)
            self._rows = np.array(sorted({*range(_SAMPLE_ROWS // 2), *spread.tolist()}))
        self._sampled = min(table.rows, _SAMPLE_ROWS)
        self._counted: dict[tuple[int, ...], int] = {}

    def candidates(self) -> list[int]:
        """The columns that could name the series, likeliest first."""
        roles, header = self.roles, self.table.header
        if roles.id is not None:
            return [roles.id] if self._repeats(roles.id, 0.75) else []
        if roles.options.id_column == NONE:
            return []
        text = self._recurring_text()
        named = [column for column in text if names.names_id(header[column])]
        named.sort(key=lambda column: names.names_kind(header[column]))
        if not roles.time:
            return named or (text if len(roles.numeric()) == 1 else [])
        if not (roles.text() or self._other_keys()):
            return []
        clashes = self._clashes()
        if not clashes:
            # Series that follow each other in time are still series, if the name says so.
            return [column for column in named if len(self.table.groups(column)[1]) > 1]
        # Very short series leave few repeats of each id.
        short = [i for i in roles.text() if names.names_id(header[i]) and self._repeats(i, 0.75)]
        named = named or [column for column in short if not self._clashes(column)]
        if named or clashes < self._sampled / 5:
            return named
        text.sort(key=lambda column: names.names_kind(header[column]))
        return [column for column in text if self._clashes(column) < clashes] + [
            column for column in self._other_keys() if self._settles(column)
        ]

    def restarts(self) -> np.ndarray | None:
        """For series that are stacked without ids: the rows at which elapsed time begins again."""
        roles = self.roles
        if len(roles.time) != 1 or not self.table.holds(roles.time[0], np.ndarray):
            return None
        if roles.options.id_column is not None or not self._clashes():
            return None
        times = self.table.numbers(roles.time[0])
        again = np.diff(times, prepend=-np.inf) < 0
        alike = (times[again] == times[0]).all() and (times[np.roll(again, 1)] == times[1]).all()
        return again if alike and 0 < again.mean() < 0.25 else None

    def assign(self) -> None:
        roles, header = self.roles, self.table.header
        if roles.id is None and roles.options.id_column is None:
            found = self.candidates()
            if not found and roles.kind is None:
                roles.restarts = self.restarts()
                if roles.restarts is not None:
                    return
            roles.id = next(iter(found or roles.text()), None)
            if roles.id is None and roles.kind is None:
                raise ChoiceNeeded(
                    'The long layout needs a column that names the series. Set "id_column".',
                    "id_column",
                    self.table.names[:_MOST_OFFERED],
                )
        if not roles.time and roles.options.time_column is None:
            roles.time = tuple(i for i in roles.counters if header[i] and self._repeats(i))[:1]
        others = [*self._recurring_text(), *self._recurring_numbers()]
        kinds = [column for column in others if names.names_kind(header[column])]
        trials = [i for i in others if i not in kinds and names.names_id(header[i])]
        if roles.options.kind_column is not None:
            kinds = []
        elif len(roles.values or roles.numeric()) == 1:
            kinds += [column for column in self._recurring_text() if column not in kinds + trials]
        if not roles.time:
            roles.kind = next((i for i in kinds if names.names_kind(header[i])), roles.kind)
            roles.sub_ids = trials[:1]
            return
        if roles.kind is None:
            roles.kind = next(filter(self._tells_apart, kinds), None)
        trials += [i for i in self._recurring_text() if roles.options.kind_column != NONE]
        for column in dict.fromkeys([*trials, *self._other_keys()]):
            named = column in trials or column == roles.label
            if self._tells_apart(column) if named else self._settles(column):
                roles.sub_ids.append(column)

    def _keys(self) -> list[int]:
        roles = self.roles
        return [key for key in (roles.id, roles.kind, *roles.sub_ids) if key is not None]

    def _tells_apart(self, column: int) -> bool:
        return self._clashes(*self._keys(), column) < 0.8 * self._clashes(*self._keys())

    def _settles(self, column: int) -> bool:
        """Whether a column ends nearly all clashes, where its values in any order would not.

        Under a coarse clock, the whole numbers of a signal end most of them by chance.
        """
        keys = self._keys()
        clashes, left = self._clashes(*keys), self._clashes(*keys, column)
        if clashes < self._sampled / 5 or left >= clashes / 20:
            return False
        sample = self._sample(*keys, column)
        sample[column] = np.random.default_rng(0).permutation(sample[column].to_numpy())
        return bool(4 * left < sample.duplicated().sum())

    def _other_keys(self) -> list[int]:
        roles = self.roles
        numbers = [*self._recurring_numbers(), *filter(self._repeats, roles.counters)]
        return numbers + ([] if roles.label is None else [roles.label])

    def _recurring_text(self) -> list[int]:
        def is_units(column: int) -> bool:
            named = names.words(self.table.header[column]) in (["unit"], ["units"])
            return named and not any(name[-1].isdigit() for name in self.table.groups(column)[1])

        return [i for i in self.roles.text() if self._repeats(i) and not is_units(i)]

    def _recurring_numbers(self) -> list[int]:
        numeric = self.roles.numeric()
        whole = [i for i in numeric[:-1][:3] if guesses.is_whole(self.table.numbers(i)[:1000])]
        return list(filter(self._repeats, whole))

    def _repeats(self, column: int, share: float = 0.5) -> bool:
        """Whether at most `share` of a column's cells are distinct."""
        cells = self.table[column]
        if isinstance(cells, pd.Categorical):
            return 0 < len(cells.categories) <= share * len(cells)
        sample = cells[self._rows]
        return len(pd.unique(sample)) <= share * len(sample)

    def _clashes(self, *keys: int) -> int:
        """How many of the sampled rows repeat another's time and keys."""
        columns = (*self.roles.time, *keys)
        if columns not in self._counted:
            self._counted[columns] = int(self._sample(*keys).duplicated().sum())
        return self._counted[columns]

    def _sample(self, *keys: int) -> pd.DataFrame:
        columns = (*self.roles.time, *keys)
        return pd.DataFrame({column: self.table[column][self._rows] for column in columns})
