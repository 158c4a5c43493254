"""Translate MediaPipe's TensorFlow Lite networks to ONNX. Only the operators that they use are known."""

from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray

from ..face import graphs

_DTYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_CHANNELS_FIRST, _CHANNELS_LAST = (0, 3, 1, 2), (0, 2, 3, 1)
_EYE_FEATURES, _EYE_OUTPUTS = 200, (687, 690)  # tensors of the attention mesh: the cut, the contours and the iris
_INDEX_VECTORS = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}
_OPTIONS = {
    "CONV_2D": tflite.Conv2DOptions,
    "DEPTHWISE_CONV_2D": tflite.DepthwiseConv2DOptions,
    "MAX_POOL_2D": tflite.Pool2DOptions,
    "ADD": tflite.AddOptions,
}


def _opened(kind: type, table: Any) -> Any:
    view = kind()
    view.Init(table.Bytes, table.Pos)
    return view


class _Translator:
    """TensorFlow Lite keeps channels last and ONNX first, so every picture-shaped tensor is held transposed."""

    def __init__(self, data: bytes, side_px: int | None) -> None:
        self.model = tflite.Model.GetRootAsModel(data, 0)
        self.graph = self.model.Subgraphs(0)
        self.side_px = side_px
        self.nodes: list[bytes] = []
        self.weights: list[bytes] = []
        self.names = {self.graph.Inputs(0): "picture"}
        self.packed: dict[int, int] = {}  # the stored source of each dequantised or densified tensor
        self.margins: dict[int, list[int]] = {}  # padding that is left to the convolution that follows it

    def shape(self, index: int) -> list[int]:
        shape = [int(size) for size in self.graph.Tensors(index).ShapeAsNumpy()]
        if self.side_px and index == self.graph.Inputs(0):
            shape[1:3] = self.side_px, self.side_px
        elif self.side_px and index in self.graph.OutputsAsNumpy():
            shape[1] = (self.side_px // 4) ** 2  # an anchor for every 4 pixels
        return shape

    def stored(self, index: int) -> NDArray[Any]:
        tensor, shape = self.graph.Tensors(self.packed.get(index, index)), self.shape(index)
        values = np.frombuffer(self.model.Buffers(tensor.Buffer()).DataAsNumpy(), _DTYPES[tensor.Type()])
        if tensor.Sparsity() is None:
            return values.reshape(shape)
        rows = tensor.Sparsity().DimMetadata(3)  # compressed rows, on the last axis alone
        starts = _opened(_INDEX_VECTORS[rows.ArraySegmentsType()], rows.ArraySegments()).ValuesAsNumpy()
        columns = _opened(_INDEX_VECTORS[rows.ArrayIndicesType()], rows.ArrayIndices()).ValuesAsNumpy()
        dense = np.zeros((len(starts) - 1, shape[-1]), values.dtype)
        dense[np.repeat(np.arange(len(dense)), np.diff(starts)), columns] = values
        return dense.reshape(shape)

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(graphs.node(kind, inputs, name, **attributes))
        return name

    def constant(self, values: NDArray[Any]) -> str:
        name = f"w{len(self.weights)}"
        self.weights.append(graphs.weight(name, values))
        # Half precision halves the bundle; the cast is folded when the network is loaded.
        return self.node("Cast", name, to=graphs.FLOAT) if values.dtype == np.float16 else name

    def window(self, operator: Any, options: Any, kernel: list[int] | None = None) -> dict[str, Any]:
        kernel = kernel or [options.FilterHeight(), options.FilterWidth()]
        strides = [options.StrideH(), options.StrideW()]
        sizes = zip(self.shape(operator.Inputs(0))[1:3], self.shape(operator.Outputs(0))[1:3], strict=True)
        padding = [
            max((after - 1) * stride + side - before, 0)
            for (before, after), stride, side in zip(sizes, strides, kernel, strict=True)
        ]
        pads = [total // 2 for total in padding] + [total - total // 2 for total in padding]
        pads = self.margins.get(operator.Inputs(0), pads)
        return {"kernel_shape": kernel, "strides": strides, "pads": pads}

    def translate(self, operator: Any) -> None:
        kind = tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        inputs, output = [int(index) for index in operator.InputsAsNumpy()], operator.Outputs(0)
        if kind in ("DEQUANTIZE", "DENSIFY"):
            self.packed[output] = self.packed.get(inputs[0], inputs[0])
            return
        source = self.names[inputs[0]]
        options = _opened(_OPTIONS[kind], operator.BuiltinOptions()) if kind in _OPTIONS else None
        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                plain = kind == "CONV_2D"
                kernel = self.stored(inputs[1]).transpose(_CHANNELS_FIRST if plain else (3, 0, 1, 2))
                window = self.window(operator, options, list(kernel.shape[2:]))
                weights = self.constant(kernel), self.constant(self.stored(inputs[2]))
                result = self.node("Conv", source, *weights, group=1 if plain else len(kernel), **window)
            case "MAX_POOL_2D":
                result = self.node("MaxPool", source, **self.window(operator, options))
            case "RELU":
                result = self.node("Relu", source)
            case "PRELU":
                slopes = self.stored(inputs[1]).reshape(1, -1, 1, 1).astype(np.float32)
                result = self.node("PRelu", source, self.constant(slopes))
            case "ADD":
                result = self.node("Add", source, self.names[inputs[1]])
            case "PAD" if not self.stored(inputs[1])[3].any():
                result, self.margins[output] = source, self.stored(inputs[1])[1:3].T.ravel().tolist()
            case "RESIZE_BILINEAR":
                scales = self.constant(np.array([1, 1, 2, 2], np.float32))
                result = self.node("Resize", source, "", scales, mode="linear")
            case "DEPTH_TO_SPACE":
                result = self.node("DepthToSpace", source, blocksize=2)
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
        self.names[output] = self.node("Relu", result) if options and options.FusedActivationFunction() else result

    def describe(self, index: int) -> Any:
        shape = self.shape(index)
        shape = [shape[axis] for axis in _CHANNELS_FIRST] if len(shape) == 4 else shape
        return graphs.port(self.names[index], shape)


def tflite_to_onnx(data: bytes, side_px: int | None = None) -> bytes:
    """The same network, with one input, `picture`, that has its channels first.

    The full-range detector is convolutional throughout, so it can be given another `side_px`.
    """
    translator = _Translator(data, side_px)
    source = translator.graph
    for index in range(source.OperatorsLength()):
        translator.translate(source.Operators(index))
    inputs, outputs = [translator.describe(source.Inputs(0))], list(map(translator.describe, source.OutputsAsNumpy()))
    return graphs.model(translator.nodes, translator.weights, inputs, outputs)


def eye_branch(data: bytes, side_px: int) -> bytes:
    """From the attention mesh, the layers that mark one eye, for two pictures at a time.

    The mesh cuts the eye out of its early features. Here the picture is cut instead, which spares the rest of the face.
    """
    translator = _Translator(data, None)
    source = translator.graph
    makers = {each.Outputs(0): each for each in map(source.Operators, range(source.OperatorsLength()))}

    def make(index: int) -> None:
        if index in makers and index not in translator.names:
            inputs = makers[index].InputsAsNumpy().tolist()
            for each in inputs[:1] if index == _EYE_FEATURES else inputs:
                make(each)
            if index == _EYE_FEATURES:
                translator.names[index] = translator.names[inputs[0]]
            else:
                translator.translate(makers[index])

    outputs = []
    for index in _EYE_OUTPUTS:
        make(index)
        outputs.append(graphs.port(translator.names[index], (2, translator.shape(index)[3], 1, 1)))
    return graphs.model(
        translator.nodes, translator.weights, [graphs.port("picture", (2, 3, side_px, side_px))], outputs
    )
