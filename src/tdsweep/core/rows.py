"""A state's action values as a tuple that lives in registers.

Each helper is a plain function, followed by the LLVM that stands for it in a kernel.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model

from tdsweep.core.jit import compiled_as

Row = tuple[float, ...]


class RowType(types.UniTuple):
    """A tuple of floats that is indexed without branches. Numba's own would stop vectorising."""

    def __init__(self, count: int, dtype: Any = types.float64) -> None:
        super().__init__(dtype, count)
        self.name = f"Row({count})"


register_model(RowType)(models.UniTupleModel)


@lower_builtin(max, RowType)
def _max(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    best, *others = cgutils.unpack_tuple(builder, arguments[0])
    for value in others:  # Python's rule for NaN, which is also the processor's
        best = builder.select(builder.fcmp_ordered(">", value, best), value, best)
    return best


@lower_builtin(operator.getitem, RowType, types.intp)
@lower_builtin(operator.getitem, RowType, types.uintp)
def _getitem(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row, index = arguments
    values = cgutils.unpack_tuple(builder, row)
    index = builder.select(
        builder.icmp_signed("<", index, index.type(0)),
        builder.add(index, index.type(len(values))),
        index,
    )
    found = values[0]
    for at, value in enumerate(values[1:], 1):
        found = builder.select(builder.icmp_signed("==", index, index.type(at)), value, found)
    return found


def replace(row: Row, index: int, value: float) -> Row:
    """The row with `value` at `index`; unchanged if the index is outside 0 .. len − 1."""
    return tuple(value if at == index else old for at, old in enumerate(row))


@compiled_as(replace, lambda row, index, value: row, RowType, types.Integer, types.float64)
def _replace(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row, index, value = arguments
    values = [
        builder.select(builder.icmp_signed("==", index, index.type(at)), value, old)
        for at, old in enumerate(cgutils.unpack_tuple(builder, row))
    ]
    return context.make_tuple(builder, signature.return_type, values)


def column(matrix: np.ndarray, lane: int) -> Row:
    """`matrix[:, lane]` of a record's field, whose shape is known when compiling."""
    return tuple(matrix[:, lane])


@compiled_as(column, lambda m, lane: RowType(m.shape[0]), types.NestedArray, types.Integer)
def _column(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    height, width = signature.args[0].shape
    return _load(context, builder, signature, arguments, 1, range(0, height * width, width))


def row_of(matrix: np.ndarray, lane: int) -> Row:
    """`matrix[lane]` of a record's field."""
    return tuple(matrix[lane])


@compiled_as(row_of, lambda m, lane: RowType(m.shape[1]), types.NestedArray, types.Integer)
def _row_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    width = signature.args[0].shape[1]
    return _load(context, builder, signature, arguments, width, range(width))


def copy_row(matrix: np.ndarray, lane: int, values: np.ndarray, at: int) -> None:
    """Fill `matrix[lane]` of a record's field from `values[at:]`, in one wide move."""
    matrix[lane] = values[at : at + matrix.shape[1]]


@compiled_as(copy_row, lambda m, lane, values, at: types.none, *(types.Array, types.Integer) * 2)
def _copy_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix, lane, values, at = arguments
    width = lane.type(signature.args[0].shape[1])
    target = _address(context, builder, signature.args[0], matrix, builder.mul(lane, width))
    source = _address(context, builder, signature.args[2], values, at)
    cgutils.raw_memcpy(builder, target, source, width, 8, align=8)
    return context.get_dummy_value()


def _load(
    context: Any, builder: Any, signature: Any, arguments: Any, stride: int, at: range
) -> Any:
    matrix, lane = arguments
    first = _address(
        context, builder, signature.args[0], matrix, builder.mul(lane, lane.type(stride))
    )
    values = [builder.load(builder.gep(first, [lane.type(k)], inbounds=True)) for k in at]
    return context.make_tuple(builder, signature.return_type, values)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(data, [offset], inbounds=True)
