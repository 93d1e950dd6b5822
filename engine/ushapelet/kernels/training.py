"""The steps that the three methods share: encode a batch, update, score and reseed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.ndimage import uniform_filter1d

from ushapelet.kernels import seeding
from ushapelet.kernels.loops import Codebook
from ushapelet.kernels.plan import Batches
from ushapelet.kernels.pursuit import RULES, Coded, Tally, codebook, encode_tape, support
from ushapelet.kernels.results import Dictionary
from ushapelet.kernels.tape import Tape, energy
from ushapelet.kernels.updates import on_the_grid, update
from ushapelet.workers import Workers

_STEPS_A_ROUND = 3
_TRIAL_ROUNDS = 2
_DUPLICATE = 0.97
# As a share of what the average atom explains.
_NEGLIGIBLE = 0.12
_RECURS = 3
_CANDIDATES = 24


@dataclass(frozen=True, eq=False)
class State:
    """Atoms, with their encoding of the probe: the fixed batch on which the objective is taken."""

    atoms: np.ndarray
    background: np.ndarray
    evidence: np.ndarray
    book: Codebook
    coded: list[Coded]
    cost: float

    @property
    def tally(self) -> Tally:
        return reduce(Tally.plus, (Tally.of(coded, self.atoms) for coded in self.coded))


@dataclass(frozen=True, eq=False)
class Trainer:
    method: str
    lengths: np.ndarray
    threshold: float
    batches: Batches
    probe: list[Tape]
    rng: np.random.Generator
    workers: Workers

    def start(self, atoms: np.ndarray) -> State:
        return self.score(atoms, np.zeros(atoms.shape[1]), np.zeros(len(atoms)))

    def score(self, atoms: np.ndarray, background: np.ndarray, evidence: np.ndarray) -> State:
        """The cost is the squared residual, plus the squared threshold for each event."""
        book, coded = self._encode(atoms, background, self.probe)
        cost = sum(energy(c.residual) + self.threshold**2 * len(c.events.place) for c in coded)
        whole = sum(tape.running_energy[-1] for tape in self.probe)
        return State(atoms, background, evidence, book, coded, float(cost / whole))

    def round(self, state: State, memory: float = 0.0) -> State:
        """A few steps. `memory` is the weight that earlier batches keep from step to step."""
        atoms, background, evidence = state.atoms, state.background, state.evidence
        whole = self.batches.whole
        for step in range(_STEPS_A_ROUND):
            if whole and not step:
                batch = state.coded
            else:
                tapes = self.probe if whole else self.batches.draw(self.rng)
                _, batch = self._encode(atoms, background, tapes)
            past = evidence * (0.0 if whole else memory)
            atoms, evidence = update(self.method, atoms, self.lengths, batch, past)
            if self.method != "spherical":
                left = sum(coded.residual.sum(axis=1) for coded in batch)
                count = sum(coded.tape.present.sum(axis=1) for coded in batch)
                background = background + left / np.maximum(count, 1) * (1 if whole else 0.5)
        return self.score(atoms, background, evidence)

    def tried(self, path: Iterable[State]) -> Iterator[State]:
        """The states of a path, and then of enough rounds to judge where it has led."""
        for state in path:
            yield state
        for _ in range(_TRIAL_ROUNDS):
            state = self.round(state)
            yield state

    def thinned(self, state: State) -> Iterator[State]:
        """A path that learns again from the strong events alone.

        An atom that blends two waveforms survives while weak events of the others patch it up.
        """
        strict = replace(self, threshold=2 * self.threshold)
        for trial in strict.tried([strict.score(state.atoms, state.background, state.evidence)]):
            yield trial
        yield self.score(trial.atoms, state.background, state.evidence)

    def settled(self, state: State) -> State:
        """After a round that forgets nothing, from atoms moved onto the grid of their events."""
        atoms = admissible(on_the_grid(state.atoms, self.lengths, state.coded), self.method)
        return self.round(self.score(atoms, state.background, state.evidence), memory=1.0)

    def idle(self, state: State) -> list[int]:
        """The atoms that are unused, or a shifted copy of one that is used more."""
        uses, overlaps = state.tally.uses, state.book.overlaps
        likeness = np.maximum(overlaps.max(axis=2), (overlaps * state.book.flip).max(axis=2))
        rank = np.argsort(np.argsort(-uses, kind="stable"))
        copies = ((likeness > _DUPLICATE) & (rank < rank[:, np.newaxis])).any(axis=1)
        return np.flatnonzero(copies | (uses == 0)).tolist()

    def weakest(self, state: State) -> list[int]:
        """The atoms, from the one that the others could best do without."""
        return np.argsort(seeding.losses(self._worth(state)), kind="stable").tolist()

    def reseed(self, state: State, which: Sequence[int], rare: bool = False) -> State:
        """Replace atoms by windows from where the signal is badly explained.

        Taking out one of two like atoms merges them, and a new one beside an atom that serves two
        waveforms splits it. Windows are picked for what they add to the other atoms. Since chance
        overlaps add more than a `rare` waveform, that is picked for beating the present events.
        """
        wanted, frame = self.lengths[which], state.atoms.shape[2]
        guides, weighed = zip(*(self._review(c, wanted.max()) for c in state.coded), strict=True)
        lengths = np.resize(wanted, _CANDIDATES + 2 * len(which))
        tapes = weighed if rare else self.probe
        found = seeding.draw(tapes, lengths, frame, state.book.flip, self.rng, guides)
        if rare:
            covered = np.ones(found.worth.shape[1])
        else:
            covered = np.delete(self._worth(state), which, axis=0).max(axis=0, initial=0)
        atoms, evidence = state.atoms.copy(), state.evidence.copy()
        atoms[which] = found.atoms[seeding.choose(found, wanted.tolist(), covered)[0]]
        evidence[which] = 0
        return self.score(admissible(atoms, self.method), state.background, evidence)

    def pruned(self, state: State) -> tuple["Trainer", State]:
        """Without the atoms that add next to nothing. One of each length stays."""
        credit = state.tally.credit
        kept = credit >= _NEGLIGIBLE * credit.mean()
        kept &= state.tally.uses >= _RECURS
        kept[kept] = seeding.distinct(self._worth(state)[kept])
        for length in np.unique(self.lengths):
            if not kept[self.lengths == length].any():
                kept[np.where(self.lengths == length, credit, -np.inf).argmax()] = True
        if kept.all():
            return self, state
        trainer = replace(self, lengths=self.lengths[kept])
        return trainer, trainer.score(state.atoms[kept], state.background, state.evidence[kept])

    def upright(self, state: State) -> State:
        """Where amplitudes have a sign, turn each atom so that most of its events are positive."""
        votes = sum(
            np.bincount(events.kernel, events.amplitude, len(self.lengths))
            for _, events, _ in state.coded
        )
        signs = np.where(np.asarray(votes) < 0, -1, 1).astype(np.float32)
        return replace(state, atoms=state.atoms * signs[:, np.newaxis, np.newaxis])

    def dictionary(self, state: State) -> Dictionary:
        reel, kernels = self.batches.reel, []
        for atom, length in zip(self.upright(state).atoms, self.lengths, strict=True):
            kernel = atom[:, support(reel.frame, length)].T * (reel.scales / reel.scales.max())
            kernel /= np.linalg.norm(kernel) or 1
            kernel.flags.writeable = False
            kernels.append(kernel[:, 0] if len(reel.scales) == 1 else kernel)
        return Dictionary(
            method=self.method,
            kernels=tuple(kernels),
            scales=reel.scales,
            threshold=self.threshold,
            background=state.background,
            split=reel.split,
            time=reel.data.time,
        )

    def _review(self, coded: Coded, length: int) -> tuple[np.ndarray, Tape]:
        """Where the cost exceeds the usual, and the tape with each place weighed by what it gains.

        On that tape, a worth above 1 means that one event does better than those now there.
        """
        tape, half, price = coded.tape, self.batches.reel.frame // 2, self.threshold**2
        cost = np.square(coded.residual).sum(axis=0, dtype=float)
        np.add.at(cost, coded.events.place + half, price)
        cost, held = length * uniform_filter1d([cost, np.square(tape.values).sum(axis=0)], length)
        trouble = np.maximum(cost - np.median(cost[tape.present.any(axis=0)]), 0) ** 2
        gained = np.maximum(held - cost, 0)[half:][: len(tape.free)]
        return trouble, replace(tape, free=tape.free / np.sqrt(gained + price, dtype=np.float32))

    def _worth(self, state: State) -> np.ndarray:
        return seeding.worth(self.probe, state.atoms, self.lengths, state.book.flip)

    def _encode(
        self, atoms: np.ndarray, background: np.ndarray, tapes: list[Tape]
    ) -> tuple[Codebook, list[Coded]]:
        book = codebook(atoms, self.lengths, self.threshold, RULES[self.method])
        if len(tapes) == 1:  # quicker than the hand-over to a thread
            return book, [encode_tape((book, background), tapes[0])]
        return book, list(self.workers.stream(encode_tape, (book, background), tapes))


def admissible(atoms: np.ndarray, method: str) -> np.ndarray:
    """Seeds as the method allows them: for NMF, their positive part or else their size."""
    if method != "nmf":
        return atoms
    atoms = np.where(atoms.max(axis=(1, 2), keepdims=True) > 0, np.maximum(atoms, 0), -atoms)
    return atoms / np.maximum(np.linalg.norm(atoms, axis=(1, 2), keepdims=True), 1e-20)
