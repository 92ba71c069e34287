"""The JSON of OpenPose, COCO, AlphaPose, MMPose and Ultralytics.

They differ only in their keys and in how people are grouped into frames, so one walk reads them all.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastpose.io.files import FilePath, number_in
from fastpose.io.keypoints.json_stream import JsonStream
from fastpose.io.keypoints.store import MAX_FRAME, Store

_PEOPLE = ("people", "instances", "bodies")
_KEYPOINTS = ("keypoints", "pose_keypoints_2d", "pose_keypoints", "joints")
_FRAME = ("image_id", "frame_id", "frame", "frame_index")
_ID = ("track_id", "person_id", "idx")
_LISTS = ("instance_info", "annotations")
_BATCH = 1024


class JsonReader:
    """Adds the people of JSON files to a store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows: list[tuple[int, int, NDArray]] = []
        self._unnumbered: dict[str, int] = {}
        self._numbered = False
        self._only_frame: int | None = None

    def read(self, path: FilePath, frame: int = 0, alone: bool = True) -> "JsonReader":
        """Reads a file, which is all one `frame` unless it is `alone`. Each of JSON Lines is a frame."""
        self._only_frame = None if alone else frame
        with open(path, "rb", buffering=0) as file:
            stream = JsonStream(file)
            while True:
                if stream.peek() == "{":
                    self._read_object(stream, frame)
                else:
                    self._read_list(stream, stream.elements(), frame)
                if not stream.peek():
                    return self
                frame += 1

    def flush(self) -> None:
        """Stores the rows that are still waiting."""
        if self._rows:
            frames, ids, keypoints = zip(*self._rows, strict=True)
            self._store.add(frames, np.array(keypoints), ids)
            self._rows = []

    def _read_object(self, stream: JsonStream, frame: int) -> None:
        rest, found = {}, False
        for key, value in stream.members(_LISTS):
            if key in _LISTS:
                self._read_list(stream, value, frame, from_one=key == "instance_info")
            elif isinstance(value, dict) and _first(value, _PEOPLE) is not None:
                self._add(stream, {**value, "image_id": key}, frame)  # AlphaPose's imitation of OpenPose.
            else:
                rest[key] = value
                continue
            found = True
        if not found:
            self._add(stream, rest, frame)
        self._store.names = _joint_names(rest) or self._store.names

    def _read_list(
        self, stream: JsonStream, items: Iterable[Any], frame: int, from_one: bool = False
    ) -> None:
        """A list of people, or of frames. MMPose's demo scripts count frames `from_one`."""
        self._add(stream, [], frame)
        for place, item in enumerate(items):
            if from_one and isinstance(item, dict) and (number := _whole(item.get("frame_id"))) >= 0:
                from_one = number > 0
                item["frame_id"] = number - from_one
            is_person = isinstance(item, dict) and _first(item, _PEOPLE) is None
            self._add(stream, item, frame if is_person else frame + place)

    def _add(self, stream: JsonStream, item: Any, frame: int) -> None:
        """Adds a person, a frame with its people, or a list of people."""
        try:
            people = item
            if isinstance(item, dict):
                frame = self._frame_number(_first(item, _FRAME), frame)
                people = _first(item, _PEOPLE, [item])
            frame = frame if self._only_frame is None else self._only_frame
            self._store.frames = max(self._store.frames, frame + 1)
            for person in people:
                if len(keypoints := _keypoints(person)):
                    self._store.expect_joints(len(keypoints))
                    self._rows.append((frame, _whole(_first(person, _ID)), keypoints))
        except (AttributeError, KeyError, OverflowError, TypeError):
            stream.fail(
                "expected people with keypoints, as OpenPose, COCO, AlphaPose, MMPose or Ultralytics write"
            )
        except ValueError as error:
            stream.fail(f"frame {frame}: {error}")
        if len(self._rows) >= _BATCH:
            self.flush()

    def _frame_number(self, label: Any, default: int) -> int:
        """An image's number, the last number in its name, or else its place among the names."""
        if label is None:
            return default
        number = number_in(label) if isinstance(label, str) else label
        self._numbered |= number is not None
        if number is None:
            number = self._unnumbered.setdefault(label, len(self._unnumbered))
        if self._numbered and self._unnumbered:
            raise ValueError(
                f"cannot put the images in order: {next(iter(self._unnumbered))!r} has no number"
            )
        if not 0 <= number < MAX_FRAME or number != int(number):
            raise ValueError(f"a frame's number must be a whole number from 0, not {label!r}")
        return int(number)


def _first(item: dict, keys: Iterable[str], default: Any = None) -> Any:
    for key in keys:
        if key in item:
            return item[key]
    return default


def _keypoints(person: dict) -> NDArray[np.float64]:
    """(joints, 3) from a flat list, from pairs or triples, or from Ultralytics' list for each axis."""
    given = _first(person, _KEYPOINTS)
    if isinstance(given, dict):
        values = np.array(
            [given[key] for key in ("x", "y", "visible") if key != "visible" or key in given], float
        ).T
    else:
        values = np.array(given[:], float)
    if values.ndim == 1 and len(values) % 3 == 0:
        return values.reshape(-1, 3)
    if values.ndim != 2 or values.shape[1] not in (2, 3):
        raise ValueError(f"keypoints of shape {values.shape} are not (x, y, confidence) for each joint")
    if values.shape[1] == 3:
        return values
    whole = np.empty((len(values), 3))
    whole[:, :2], whole[:, 2] = values, person.get("keypoint_scores", 1)
    return whole


def _whole(value: Any) -> int:
    """A number from 0 that may be text or in a list, as ids are; or -1."""
    while isinstance(value, list) and value:
        value = value[0]
    value = int(value) if isinstance(value, str) and value.isdecimal() else value
    return int(value) if isinstance(value, int | float) and 0 <= value < MAX_FRAME else -1


def _joint_names(header: dict) -> list[str] | None:
    """The names in MMPose's `meta_info` or COCO's `categories`."""
    match header:
        case {"meta_info": {"keypoint_id2name": dict(names)}}:
            return [str(names.get(str(place))) for place in range(len(names))]
        case {"categories": [{"keypoints": list(names)}, *_]}:
            return list(map(str, names))
    return None
