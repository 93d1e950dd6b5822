"""Learn kernels (section 3.1 of Heidari Kapourchali's thesis), as a generator of snapshots."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ushapelet.checks import number_above, one_of, seed_from, whole_number
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.kernels import plan, seeding
from ushapelet.kernels.cost import learning_need
from ushapelet.kernels.encoding import tallies
from ushapelet.kernels.plan import Batches, Length
from ushapelet.kernels.pursuit import RULES, framed
from ushapelet.kernels.results import METHODS, SETTLING_ROUNDS, KernelSnapshot, Stage
from ushapelet.kernels.training import State, Trainer, admissible
from ushapelet.workers import Where, Workers

_SLOPE_POINTS = 5
_SWAPS = 3
# Over the values in a dictionary, the escapes to try: they cost a large one much and gain little.
_ESCAPING = 1 << 14
# The round in which sparse coding tries its second start.
_RACE = 4


def learn(
    data: Any,
    method: str = "sparse",
    n_kernels: int | None = None,
    length: Length = None,
    *,
    sparsity: float = 1.0,
    init: Sequence[Any] | None = None,
    max_rounds: int = 60,
    tol: float = 3e-3,
    random_state: Any = 0,
    n_jobs: int | None = None,
    executor: Where = None,
) -> Generator[KernelSnapshot, None, None]:
    """Snapshots of the waveforms that the data is made of. The last one is the result.

    method      "spherical", "sparse" or "nmf"
    n_kernels   in all, shared evenly among the lengths; None chooses
    length      samples or a duration, or a list of them; None chooses
    sparsity    multiplies the least amplitude of an event, which is set from the data
    init        waveforms or u-shapelets from which the first kernels start, at their own lengths
    max_rounds  limit on the rounds, each of three batches
    tol         converged is when the last five objectives fall by less than this share a round
    """
    data = as_dataset(data)
    method = one_of("method", method, METHODS)
    sparsity, tol = number_above("sparsity", sparsity, 0), number_above("tolerance", tol, 0)
    max_rounds = whole_number("number of rounds", max_rounds, 1)
    if init is not None and not np.iterable(init):
        raise InputError("The starting kernels must be a list of waveforms or u-shapelets.")
    given = [] if init is None else [_waveform(one, data) for one in init]
    own = [shape.shape[1] for shape in given]
    sizes = plan.kernel_lengths(own if own and length is None else length, data)
    if own:
        plan.kernel_lengths(own, data)
    if n_kernels is not None:
        least = max(len(given), 1 if given else len(sizes))
        n_kernels = whole_number("number of kernels", n_kernels, least, plan.MOST_KERNELS)
    elif given:
        n_kernels = len(given)
    count = n_kernels or max(plan.most_chosen(data), len(sizes))
    lengths = np.array([*own, *np.resize(sizes[::-1], count - len(given))], np.int64)
    plan.require_room(count, lengths.max())
    need = learning_need(data, count, int(lengths.max()), max_rounds)
    need.require("Learning these kernels", "Use fewer or shorter kernels, or fewer channels")
    rng, workers = np.random.default_rng(seed_from(random_state)), Workers.create(n_jobs, executor)
    batches = Batches.of(data, method, int(lengths.max()), count)

    def run() -> Generator[KernelSnapshot, None, None]:
        probe = batches.draw(rng)
        threshold = sparsity * plan.threshold_for(probe, sorted(lengths))
        trainer = Trainer(method, lengths, threshold, batches, probe, rng, workers)
        atoms, kept = _seeds(trainer, given, None if n_kernels else len(sizes))
        trainer = replace(trainer, lengths=kept)
        state = trainer.start(atoms)
        for snapshot in _snapshots(trainer, state, max_rounds, tol, len(given), not n_kernels):
            yield snapshot
        yield from _count(snapshot, data, workers, keep_order=bool(given))

    return run()


def first_rounds(snapshots: Iterable[KernelSnapshot], rounds: int) -> Iterator[KernelSnapshot]:
    """Up to the end of that round. A round may give several snapshots, so they are not counted."""
    for snapshot in snapshots:
        yield snapshot
        if len(snapshot.objective) > rounds:
            return


def levelled(objective: Sequence[float], tol: float) -> bool:
    """The thesis's stopping rule: the line through the last five points has stopped falling."""
    if len(objective) < _SLOPE_POINTS:
        return False
    steps = np.arange(_SLOPE_POINTS) - (_SLOPE_POINTS - 1) / 2
    return bool(
        np.sum(steps * objective[-_SLOPE_POINTS:]) / np.sum(steps**2) >= -tol * objective[-1]
    )


def _waveform(given: Any, data: Dataset) -> np.ndarray:
    """An entry of `init` as (channel, length). A u-shapelet is taken about its series' median."""
    if hasattr(given, "orderline"):
        shape = np.zeros((len(data.channels), given.length))
        known = given.series < len(data) and given.channel < len(data.channels)
        level = np.nanmedian(data.signal(given.series, given.channel) if known else given.values)
        shape[min(given.channel, len(shape) - 1)] = given.values - level
    else:
        try:
            shape = Dataset.from_series([given]).values.T.astype(float)
        except InputError:
            shape = np.empty(0)  # refused below, in words that are about a kernel
    if shape.shape[:-1] != (len(data.channels),) or not (np.isfinite(shape).all() and shape.any()):
        raise InputError(
            f"Each starting kernel must be real numbers in the data's {len(data.channels)} "
            "channel(s), with no missing value, and a value other than zero."
        )
    return shape


def _seeds(
    trainer: Trainer, given: list[np.ndarray], least: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Atoms and their lengths. With `least`, only as many beyond it as are worthwhile."""
    reel, flip, lengths = trainer.batches.reel, RULES[trainer.method].flip, trainer.lengths
    atoms, wanted = [], lengths[len(given) :]
    if given:
        atoms.append(framed((shape / reel.scales[:, np.newaxis] for shape in given), reel.frame))
    if len(wanted):
        drawn = np.sort(np.resize(wanted, 24 + 3 * len(wanted)))
        found = seeding.draw(trainer.probe, drawn, reel.frame, flip, trainer.rng)
        covered = np.zeros(found.worth.shape[1])
        if given:
            covered = seeding.worth(trainer.probe, atoms[0], lengths[: len(given)], flip).max(
                axis=0
            )
        chosen, gains = seeding.choose(found, wanted.tolist(), covered)
        if least is not None:
            chosen = chosen[: max(seeding.worthwhile(gains), least, 2)]
        atoms.append(found.atoms[chosen])
    seeds = admissible(np.concatenate(atoms), trainer.method)
    return seeds, lengths[: len(seeds)].copy()


def _from_clusters(trainer: Trainer) -> Iterator[State]:
    """The path to a second start for sparse coding, from a short spherical clustering.

    Signed, overlapping events can build a shape from halves of others, and learning then keeps the
    halves. Clustering finds whole shapes, but spends two kernels on one that has either sign.
    """
    clustering = replace(trainer, method="spherical")
    for clusters in clustering.tried([clustering.start(_seeds(clustering, [], None)[0])]):
        yield clusters
    yield trainer.start(clusters.atoms)


def _escapes(trainer: Trainer, state: State, kept: set[int]) -> Iterator[Iterable[State]]:
    """Paths out of a local minimum. Atoms that are `kept` are not replaced."""
    if trainer.method != "spherical":
        yield trainer.thinned(state)
    if order := [k for k in trainer.weakest(state) if k not in kept]:
        idle = trainer.idle(state)
        yield [trainer.reseed(state, idle or order[:1], rare=True)]
        for weak in np.resize(order, _SWAPS):
            yield [trainer.reseed(state, idle or [weak])]


def _snapshots(
    trainer: Trainer, state: State, max_rounds: int, tol: float, given: int, prune: bool
) -> Iterator[KernelSnapshot]:
    """The first `given` atoms are the user's, and are replaced only if they fall idle."""
    objective, converged = [state.cost], False
    drift = plan.drift(trainer.probe, state.atoms.shape[2])

    def report(stage: Stage) -> KernelSnapshot:
        tally, rounds = state.tally, len(objective) - 1
        progress = 0.9 * max(rounds / (max_rounds + SETTLING_ROUNDS), rounds / (rounds + 10))
        return KernelSnapshot(
            dictionary=trainer.dictionary(state),
            objective=tuple(objective),
            uses=tally.uses,
            shares=tally.shares,
            stage=stage,
            progress=min(progress, 0.9),
            converged=converged,
            drift=drift,
        )

    yield (shown := report("learning"))
    kept = set(range(given))
    escapes: Iterator[Iterable[State]] = iter(())
    while len(objective) <= max_rounds:
        if converged or (len(objective) == _RACE and trainer.method == "sparse" and not given):
            path = next(escapes, None) if converged else _from_clusters(trainer)
            if path is None:
                break
            for trial in trainer.tried(path):  # noqa: B007 - the last is kept
                yield shown
            if trial.cost < min(objective[-_SLOPE_POINTS:]) * (1 - tol):
                state, converged = trial, False
        else:
            # Reseeding ends early, or a dictionary with kernels to spare would never settle.
            early = len(objective) < min(2 * _SLOPE_POINTS, max_rounds)
            if idle := early and trainer.idle(state):
                state, kept = trainer.reseed(state, idle), kept - set(idle)
            state = trainer.round(state, memory=0.3)
            converged = not idle and levelled([*objective, state.cost], tol)
            escapes = islice(_escapes(trainer, state, kept), _ESCAPING // state.atoms.size + 1)
        objective.append(state.cost)
        yield (shown := report("reseeding" if converged else "learning"))
    if prune:
        trainer, state = trainer.pruned(state)
    for _ in range(SETTLING_ROUNDS):
        settled = trainer.settled(state)
        state = settled if settled.cost < state.cost * (1 + tol) else state
        objective.append(state.cost)
        yield report("settling")


def _count(
    snapshot: KernelSnapshot, data: Dataset, workers: Workers, keep_order: bool
) -> Iterator[KernelSnapshot]:
    """Encode all the data, for the true uses and shares, and put the largest share first."""
    for done, tally in tallies(snapshot.dictionary, data, workers):  # noqa: B007 - the last is kept
        if done < 1:
            yield replace(snapshot, stage="counting", progress=0.9 + 0.1 * done)
    order = np.argsort(-tally.shares * (not keep_order), kind="stable")
    dictionary = replace(snapshot.dictionary, kernels=tuple(snapshot.kernels[k] for k in order))
    uses, shares = tally.uses[order], tally.shares[order]
    yield replace(
        snapshot, dictionary=dictionary, uses=uses, shares=shares, stage="done", progress=1.0
    )
