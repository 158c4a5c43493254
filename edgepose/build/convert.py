"""Translate the two TensorFlow Lite networks to ONNX. Only the operators that they use are known."""

from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_DTYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_CHANNELS_FIRST, _CHANNELS_LAST = (0, 3, 1, 2), (0, 2, 3, 1)


class _Translator:
    """TensorFlow Lite keeps channels last and ONNX first, so every picture-shaped tensor is held transposed."""

    def __init__(self, data: bytes) -> None:
        self.model = tflite.Model.GetRootAsModel(data, 0)
        self.graph = self.model.Subgraphs(0)
        self.nodes: list[NodeProto] = []
        self.weights: list[TensorProto] = []
        self.names = {self.graph.Inputs(0): "picture"}
        self.halves: dict[int, int] = {}  # the half-precision source of each dequantised tensor

    def shape(self, index: int) -> list[int]:
        return [int(size) for size in self.graph.Tensors(index).ShapeAsNumpy()]

    def stored(self, index: int) -> NDArray[Any]:
        tensor = self.graph.Tensors(self.halves.get(index, index))
        data = self.model.Buffers(tensor.Buffer()).DataAsNumpy()
        return np.frombuffer(data, _DTYPES[tensor.Type()]).reshape(self.shape(index))

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, values: NDArray[Any]) -> str:
        name = f"w{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        # Half precision halves the bundle; the cast is folded when the network is loaded.
        return self.node("Cast", name, to=TensorProto.FLOAT) if values.dtype == np.float16 else name

    def window(self, operator: Any, options: Any, kernel: list[int] | None = None) -> dict[str, Any]:
        options.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
        kernel = kernel or [options.FilterHeight(), options.FilterWidth()]
        strides = [options.StrideH(), options.StrideW()]
        sizes = zip(self.shape(operator.Inputs(0))[1:3], self.shape(operator.Outputs(0))[1:3], strict=True)
        padding = [
            max((after - 1) * stride + side - before, 0)
            for (before, after), stride, side in zip(sizes, strides, kernel, strict=True)
        ]
        pads = [total // 2 for total in padding] + [total - total // 2 for total in padding]
        return {"kernel_shape": kernel, "strides": strides, "pads": pads}

    def translate(self, operator: Any) -> None:
        kind = tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        inputs, output = [int(index) for index in operator.InputsAsNumpy()], operator.Outputs(0)
        if kind == "DEQUANTIZE":
            self.halves[output] = inputs[0]
            return
        source = self.names[inputs[0]]
        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                plain = kind == "CONV_2D"
                kernel = self.stored(inputs[1]).transpose(_CHANNELS_FIRST if plain else (3, 0, 1, 2))
                options = tflite.Conv2DOptions() if plain else tflite.DepthwiseConv2DOptions()
                window = self.window(operator, options, list(kernel.shape[2:]))
                weights = self.constant(kernel), self.constant(self.stored(inputs[2]))
                result = self.node("Conv", source, *weights, group=1 if plain else len(kernel), **window)
            case "MAX_POOL_2D":
                result = self.node("MaxPool", source, **self.window(operator, tflite.Pool2DOptions()))
            case "RELU":
                result = self.node("Relu", source)
            case "PRELU":
                # With all four axes and no cast, OpenCV fuses it with the convolution before.
                slopes = self.stored(inputs[1]).reshape(1, -1, 1, 1).astype(np.float32)
                result = self.node("PRelu", source, self.constant(slopes))
            case "ADD":
                result = self.node("Add", source, self.names[inputs[1]])
            case "PAD":
                pads = self.stored(inputs[1])[list(_CHANNELS_FIRST)].T.ravel()
                result = self.node("Pad", source, self.constant(pads.astype(np.int64)))
            case "RESHAPE":
                shape = self.constant(np.array(self.shape(output), np.int64))
                result = self.node("Reshape", self.node("Transpose", source, perm=_CHANNELS_LAST), shape)
            case "CONCATENATION":
                result = self.node("Concat", *(self.names[index] for index in inputs), axis=1)
            case _:
                raise NotImplementedError(f"no translation for {kind}")
        self.names[output] = result

    def describe(self, index: int) -> Any:
        shape = self.shape(index)
        shape = [shape[axis] for axis in _CHANNELS_FIRST] if len(shape) == 4 else shape
        return helper.make_tensor_value_info(self.names[index], TensorProto.FLOAT, shape)


def tflite_to_onnx(data: bytes) -> bytes:
    """The same network, with one input, `picture`, that has its channels first."""
    translator = _Translator(data)
    source = translator.graph
    for index in range(source.OperatorsLength()):
        translator.translate(source.Operators(index))
    inputs, outputs = [translator.describe(source.Inputs(0))], list(map(translator.describe, source.OutputsAsNumpy()))
    graph = helper.make_graph(translator.nodes, "network", inputs, outputs, translator.weights)
    # Old versions, so that the oldest supported OpenCV reads it.
    return helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)]).SerializeToString()
