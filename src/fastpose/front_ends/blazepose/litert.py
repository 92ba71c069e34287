"""Running a network on LiteRT."""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastpose.front_ends.blazepose import weights

#: Where the schema puts these fields of a subgraph.
_OUTPUTS, _OPERATORS = 8, 10


class Network:
    """One of the cached networks, on one thread, cut down to the outputs at the given positions."""

    def __init__(self, name: str, outputs: Sequence[int]) -> None:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError:
            raise ImportError(f"the blazepose front end needs LiteRT; run: {weights.INSTALL}") from None
        self._interpreter = Interpreter(model_content=_pruned(weights.read(name), outputs), num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def input(self) -> NDArray[np.float32]:
        """The (size, size, 3) image that `run` reads. LiteRT refuses to run while a reference is held."""
        return self._input()[0]

    def run(self) -> list[NDArray[np.float32]]:
        """The outputs for the image in `input`."""
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def _pruned(contents: bytes, outputs: Sequence[int]) -> bytes:
    """The model without the layers that only other outputs need: LiteRT would run them regardless."""
    from ai_edge_litert.schema_py_generated import Model

    edited = bytearray(contents)  # In place: unpacking and packing it all would take a third of a second.
    graph = Model.GetRootAs(edited).Subgraphs(0)
    if len(outputs) == graph.OutputsLength():
        return contents
    wanted = graph.OutputsAsNumpy()[list(outputs)]
    needed, kept = set(wanted), []
    for index in reversed(range(graph.OperatorsLength())):
        layer = graph.Operators(index)
        if needed.intersection(layer.OutputsAsNumpy()):
            needed.update(layer.InputsAsNumpy())
            kept.append(layer._tab.Pos)

    def vector(field: int) -> int:
        return int(graph._tab.Vector(graph._tab.Offset(field)))

    # A vector follows its length, and a reference in it counts bytes from its own place.
    references = np.array(kept[::-1]) - vector(_OPERATORS) - 4 * np.arange(len(kept))
    for field, values in ((_OUTPUTS, wanted), (_OPERATORS, references)):
        struct.pack_into(f"<{1 + len(values)}i", edited, vector(field) - 4, len(values), *values)
    return bytes(edited)
