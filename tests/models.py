"""A real ONNX model in which a word's vector is looked up, and "drain" is near "out"."""

import numpy
import onnx
import tokenizers

from helpers import write

HUB_NAME = "tidepool/words"


def write_model(folder):
    vocabulary = {"[UNK]": 0, "out": 1, "drain": 2, "in": 3, "fill": 4}
    table = numpy.array([[0, 0, 0.01], [1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 1, 0]], numpy.float32)
    tensor = onnx.helper.make_tensor_value_info
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "words",
        [tensor("input_ids", onnx.TensorProto.INT64, ["texts", "tokens"])],
        [tensor("vectors", onnx.TensorProto.FLOAT, ["texts", "tokens", 3])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    network = onnx.helper.make_model(
        graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 13)]
    )
    write(folder, {"onnx/model.onnx": network.SerializeToString()})
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def write_hub_cache(folder):
    """The model as the hub's client keeps one that it has downloaded."""
    repository = write(folder / f"models--{HUB_NAME.replace('/', '--')}", {"refs/main": "0" * 40})
    write_model(repository / "snapshots" / ("0" * 40))
    return folder
