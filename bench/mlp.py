"""The lifter's peers: residual MLPs after Martinez et al., trained on the lifter's own samples.

`python bench/mlp.py DATA WIDTH [DRAWS]` trains one and saves it in build/mlps for test_lifter.py.
"""

import sys
import time
from itertools import chain
from pathlib import Path

import numpy as np

BATCH = 512
DRAWS = 16_000_000  # A third more than the lifter takes.
FOLDER = Path(__file__).parent.parent / "build/mlps"


def train(motions, width, n_draws):
    """Two residual blocks with batch normalisation, which is folded into the returned layers."""
    import torch
    from torch import nn

    from fastpose.training.lifter import POINT_WEIGHTS, lifting_samples

    torch.manual_seed(0)
    torch.set_num_threads(1)
    chunks = lifting_samples(motions, n_draws)
    first = X, Y = next(chunks)
    mean, spread, centre, size = X.mean(0), np.where(X.std(0) > 0, X.std(0), 1), Y.mean(0), Y.std(0).mean()
    sizes = [X.shape[1], *[width] * 5]
    hidden = [nn.Sequential(nn.Linear(n, width), nn.BatchNorm1d(width), nn.ReLU()) for n in sizes[:-1]]
    last = nn.Linear(width, Y[0].size)
    modules = nn.ModuleList([*hidden, last])
    optimizer = torch.optim.AdamW(modules.parameters(), weight_decay=0.02, betas=(0.9, 0.99), fused=True)
    steps, rate = n_draws // BATCH + 1, 4e-3 * (128 / width) ** 0.5
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: rate / 1e-3 * min((step + 1) / (0.02 * steps), max(1 - step / steps, 0))
    )
    weights = torch.tensor(POINT_WEIGHTS) / sum(POINT_WEIGHTS)
    halves_are_faster = width > 128 and torch.cpu._is_avx512_bf16_supported()
    for X, Y in chain([first], chunks):
        inputs, targets = torch.tensor((X - mean) / spread), torch.tensor((Y - centre) / size)
        for x, y in zip(inputs.split(BATCH), targets.split(BATCH), strict=True):
            h = hidden[0](x)
            with torch.autocast("cpu", torch.bfloat16, enabled=halves_are_faster):
                h = h + hidden[2](hidden[1](h))
                h = h + hidden[4](hidden[3](h))
            loss = ((last(h).view_as(y) - y).norm(dim=-1) @ weights).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()

    modules.eval()
    linear = [*(nn.utils.fuse_linear_bn_eval(layer[0], layer[1]) for layer in hidden), last]
    W, b = [m.weight.detach().numpy().T.copy() for m in linear], [m.bias.detach().numpy() for m in linear]
    W[0] /= spread[:, None]
    b[0] -= mean @ W[0]
    W[-1], b[-1] = W[-1] * size, b[-1] * size + centre.ravel()
    return {f"{name}{i}": array for name, arrays in (("W", W), ("b", b)) for i, array in enumerate(arrays)}


def in_numpy(layers):
    maps = [(layers[f"W{i}"], layers[f"b{i}"]) for i in range(6)]

    def dense(i, x):
        y = x @ maps[i][0]
        y += maps[i][1]
        return y if i == 5 else np.maximum(y, 0, out=y)

    def predict(X):
        h = dense(0, X)
        h += dense(2, dense(1, h))
        h += dense(4, dense(3, h))
        return dense(5, h)

    return predict


def in_onnx_runtime(layers):
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes = []

    def node(operator, *inputs):
        nodes.append(helper.make_node(operator, inputs, [f"value{len(nodes)}"]))
        return nodes[-1].output[0]

    def dense(i, x):
        return node("Relu", node("Gemm", x, f"W{i}", f"b{i}"))

    h = dense(0, "X")
    h = node("Add", h, dense(2, dense(1, h)))
    h = node("Add", h, dense(4, dense(3, h)))
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)]
        for name in ("X", node("Gemm", h, "W5", "b5"))
    ]
    constants = [
        numpy_helper.from_array(layers[f"{name}{i}"], f"{name}{i}") for name in "Wb" for i in range(6)
    ]
    graph = helper.make_graph(nodes, "mlp", *ends, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda X: session.run(None, {"X": X})[0]


if __name__ == "__main__":
    from fastpose.io import read_motions

    data, width, *draws = sys.argv[1:]
    start = time.process_time()
    layers = train(read_motions(Path(data) / "cmu/train"), int(width), int(draws[0]) if draws else DRAWS)
    FOLDER.mkdir(parents=True, exist_ok=True)
    np.savez(FOLDER / f"{width}.npz", seconds=time.process_time() - start, **layers)
