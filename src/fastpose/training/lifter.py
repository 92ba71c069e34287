"""The recipe for a lifter: motion capture to a model from 2D keypoints to 3D."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastpose._native import lifter as _native
from fastpose._support.common import Report, no_report, seed_from, thread_count
from fastpose.checkpoints import Checkpoint
from fastpose.motion import Motion
from fastpose.recurrent_lifter import RecurrentLifter
from fastpose.skeleton import POINTS
from fastpose.training.floor_work import floor_work
from fastpose.training.improvised import improvised
from fastpose.training.motions import Source, contacts, corrected, frame_weights

Floats = NDArray[np.float32]

DRAWS = 140_000_000
_CHUNK = 8192
_RATE = 4e-3
_WARM_UP_STEPS = 40
_DRAWS_AT_ONE_PASS, _MOST_PASSES = 200_000, 12
_POSED_SHARES = {floor_work: 0.12, improvised: 0.2}


def lifting_samples(
    motions: Sequence[Motion], n_draws: int, random_state: Any = 0
) -> Iterator[tuple[Floats, Floats]]:
    """Chunks of (n, 79) `KeypointFeatures` and (n, 26, 3) targets, `n_draws` rows in all, none repeated.

    Each is a pose from `motions` with varied limbs and proportions, seen by a random camera through a
    simulated detector.
    """
    pool, seed = _native.MotionPool(*pool_arrays([motions], with_posed=False)), seed_from(random_state)
    for start in range(0, n_draws, _CHUNK):
        stills = pool.draw_takes(min(_CHUNK, n_draws - start), 1, seed, start)
        yield stills["features"], stills["points"].reshape(-1, len(POINTS), 3)


def train_lifter(
    motions: Source | Sequence[Source],
    n_draws: int = DRAWS,
    random_state: Any = 0,
    report: Report = no_report,
    n_jobs: int | None = None,
) -> RecurrentLifter:
    """A lifter for `model=`, or to `save`, from some clips, or from those of each lab.

    The defaults give the bundled one. It sees `n_draws` frames.
    At most two threads help, and they do not change the model.
    """
    loose = [each for each in motions if isinstance(each, Motion)]
    sources = [loose, *(each for each in motions if not isinstance(each, Motion))]
    arrays, seed = pool_arrays(sources), seed_from(random_state)
    trainer = _native.Trainer(_native.MotionPool(*arrays), seed)
    # A short fit needs many steps more than it needs steady ones.
    passes = int(np.clip(np.sqrt(n_draws / _DRAWS_AT_ONE_PASS), 1, _MOST_PASSES))
    batch, threads = passes * trainer.FRAMES_PER_PASS, thread_count(n_jobs)
    steps = -(-n_draws // batch)
    checkpoint = Checkpoint(arrays, n_draws, seed)
    errors, progress = checkpoint.load() or ([], None)
    if progress:
        trainer.restore(*progress)
    for step in range(len(errors), steps):
        rate = _RATE * min((step + 1) / min(_WARM_UP_STEPS, steps / 8), 1, 2 * (1 - step / steps))
        errors.append(trainer.step(rate, passes, threads))
        checkpoint.offer(lambda: (errors, trainer.snapshot()))
        report("training the lifter", min((step + 1) * batch, n_draws), n_draws)
    return RecurrentLifter.from_maps(trainer.maps(), errors)


def pool_arrays(sources: Sequence[Source], with_posed: bool = True) -> tuple[NDArray, ...]:
    """What the core draws from: the clips cut at their gaps, and posed ones if `with_posed`."""
    captured = [clip for source in sources for clip in source]
    if not captured:
        raise ValueError("there is no motion to learn from")
    weights = frame_weights(sources)
    if not any(clip.any() for clip in weights):
        raise ValueError("there are no poses to learn from")
    fixed = [clip for source in sources for clip in corrected(source)]
    posed = []
    for make, share in _POSED_SHARES.items() if with_posed else ():
        clips = make()
        each = share / (1 - sum(_POSED_SHARES.values())) / sum(len(clip.points) for clip in clips)
        posed += clips
        weights += [np.full(len(clip.points), each) for clip in clips]
    runs = [
        (raw.points[run], clip.points[run], contacts(clip.points[run], clip.fps), weight[run], clip.fps)
        for raw, clip, weight in zip(captured + posed, fixed + posed, weights, strict=True)
        for run in _runs(weight > 0)
    ]
    *frames, fps = zip(*runs, strict=True)
    return *map(np.concatenate, frames), np.cumsum([len(run) for run in frames[0]]), np.array(fps)


def _runs(kept: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(kept, prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2)]
