"""Cutting a network down to some of its outputs."""

import numpy as np
import pytest

from fastpose.front_ends.blazepose import litert, weights

flatbuffers = pytest.importorskip("flatbuffers")
schema = pytest.importorskip("ai_edge_litert.schema_py_generated")


def made(kind, **fields):
    table = getattr(schema, f"{kind}T")()
    vars(table).update(fields)
    return table


def network():
    """Its outputs are -|x|, -x and |x|."""
    codes = [schema.BuiltinOperator.ABS, schema.BuiltinOperator.NEG]
    layers = [(0, 0, 1), (1, 0, 2), (1, 1, 3)]
    graph = made(
        "SubGraph",
        tensors=[made("Tensor", shape=[1, 2, 2, 3], name=str(i)) for i in range(4)],
        operators=[made("Operator", opcodeIndex=code, inputs=[a], outputs=[b]) for code, a, b in layers],
        inputs=[0],
        outputs=[3, 2, 1],
    )
    operators = [made("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code) for code in codes]
    model = made("Model", version=3, subgraphs=[graph], operatorCodes=operators, buffers=[made("Buffer")])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


@pytest.mark.parametrize(("outputs", "layers"), [((0, 1, 2), 3), ((0,), 2), ((1,), 1), ((1, 2), 2)])
def test_only_the_layers_that_the_outputs_need_stay(monkeypatch, rng, outputs, layers):
    monkeypatch.setattr(weights, "read", lambda name: network())
    x, cut = np.float32(rng.normal(size=(2, 2, 3))), litert.Network("any", outputs)
    cut.input()[:] = x
    np.testing.assert_array_equal(cut.run(), np.array([-abs(x), -x, abs(x)])[list(outputs)])
    assert schema.Model.GetRootAs(litert._pruned(network(), outputs)).Subgraphs(0).OperatorsLength() == layers
