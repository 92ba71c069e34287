"""DeepLabCut's CSV, and plain tables with a row for each person or for each joint."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fastpose.io.files import FilePath, number_in, open_text
from fastpose.io.keypoints.csv_header import Header, read_header
from fastpose.io.keypoints.store import Store
from fastpose.io.spelling import simplified
from fastpose.io.tables import Block, Table

#: For each block: (rows, 3) frame, id and time; (rows, individuals, joints, 3) keypoints; the block.
Parsed = Iterator[tuple[NDArray, NDArray, Block]]


def read_csv(path: FilePath, store: Store, joints: int | None) -> None:
    """`joints` is the size of the caller's layout, which a table without a header needs."""
    with open_text(path) as file:
        header = read_header(table := Table(file), joints)
        if "joint" not in header.roles:
            return _add_person_rows(_parse(table, header), header, store)
        names = _joint_labels(table, header)
    with open_text(path) as file:
        read_header(table := Table(file), joints)
        _add_joint_rows(_parse(table, header), header.roles["joint"], names, store)


def _parse(table: Table, header: Header) -> Parsed:
    roles, columns = header.roles, header.columns()
    if not {"frame", "time"} & set(roles) and {"person", "joint"} & set(roles):
        raise ValueError("the table needs a frame column to tell which rows belong together")
    people: dict[str, int] = {}
    lacking = columns < 0
    last_frame, last_time = -1, np.nan
    for block in table.blocks(header.width):
        keypoints = block.numbers(np.where(lacking, columns.max(), columns)).reshape(-1, *columns.shape)
        keypoints[:, lacking] = np.broadcast_to((np.nan, np.nan, 1.0), columns.shape)[lacking]
        labels = np.full((len(keypoints), 3), np.nan)
        if "time" in roles:
            labels[:, 2:] = block.numbers(roles["time"]) / header.ticks_per_second
        if "person" in roles:  # Numbers stay as they are; names are numbered as they appear.
            ids, places = block.labels(roles["person"])
            numbers = [
                people.setdefault(name, len(people)) if isinstance(name, str) else name for name in ids
            ]
            labels[:, 1] = np.array(numbers)[places]
        if "frame" in roles:
            labels[:, 0] = _frames(block, roles["frame"])
        else:  # Rows with the same time share a frame.
            labels[:, 0] = last_frame + np.cumsum(np.diff(labels[:, 2], prepend=last_time) != 0)
            last_frame, _, last_time = labels[-1]
        yield labels, keypoints, block


def _frames(block: Block, column: int) -> NDArray:
    """Numbers, or the names of numbered images."""
    labels, places = block.labels(column)
    frames = np.array([number_in(label) if isinstance(label, str) else label for label in labels], float)[
        places
    ]
    if np.any(bad := ~((frames >= 0) & (frames == np.floor(frames)))):
        block.fail(bad.argmax(), f"{str(labels[places[bad.argmax()]])[:40]!r} is not a frame's number")
    return frames


def _add_person_rows(parsed: Parsed, header: Header, store: Store) -> None:
    store.names, individuals = header.names(), len(header.points)
    for labels, keypoints, _ in parsed:
        frames, ids, times = np.repeat(labels, individuals, axis=0).T
        ids = np.tile(np.arange(individuals), len(labels)) if individuals > 1 else ids
        store.add(frames, keypoints.reshape(len(frames), -1, 3), ids, times)


def _joint_name(label: str | float) -> str:
    return simplified(label) or label if isinstance(label, str) else str(label)


def _joint_labels(table: Table, header: Header) -> list[str]:
    """The joint column's names as they appear, or its numbers in order."""
    found: dict[str, str | float] = {}
    for block in table.blocks(header.width):
        found |= {_joint_name(label): label for label in block.labels(header.roles["joint"])[0]}
    return sorted(found, key=lambda name: 0 if isinstance(found[name], str) else found[name])


def _add_joint_rows(parsed: Parsed, column: int, names: list[str], store: Store) -> None:
    """Gathers the rows of each person in each frame. The rows of a frame must be together."""
    store.names, held = names, np.empty((0, 7))
    for labels, keypoints, block in parsed:
        store.expect_joints(len(names))
        joints, places = block.labels(column)
        numbers = np.array([names.index(_joint_name(joint)) for joint in joints])[places]
        rows = np.concatenate([held, np.column_stack([labels, numbers, keypoints[:, 0, 0]])])
        if np.any(back := np.diff(rows[:, 0]) < 0):
            block.fail(back.argmax() + 1 - len(held), "this frame is out of order; sort the rows by frame")
        unfinished = rows[:, 0] == rows[-1, 0]
        _add_gathered(rows[~unfinished], store)
        held = rows[unfinished]
    if len(held):
        _add_gathered(held, store)


def _add_gathered(rows: NDArray, store: Store) -> None:
    """`rows` hold a frame, an id, a time, a joint, x, y and a confidence."""
    frame_and_id = rows[:, 0] + 1j * np.nan_to_num(rows[:, 1])
    _, first, person = np.unique(frame_and_id, return_index=True, return_inverse=True)
    places = person * store.joints + rows[:, 3].astype(int)
    if np.any(twice := np.bincount(places)[places] > 1):
        raise ValueError(f"frame {rows[twice.argmax(), 0]:.0f} has a joint twice; add a person column")
    keypoints = np.full((len(first), store.joints, 3), np.nan)
    keypoints.reshape(-1, 3)[places] = rows[:, 4:]
    store.add(rows[first, 0], keypoints, rows[first, 1], rows[first, 2])
