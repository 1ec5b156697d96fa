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
_BLOCK = 4  # the compiler does not vectorise loads from wider ones


class RowType(types.UniTuple):
    """A tuple of floats that is indexed without branches. Numba's own would stop vectorising."""

    def __init__(self, count: int, dtype: Any = types.float64) -> None:
        super().__init__(dtype, count)
        self.name = f"Row({count})"


register_model(RowType)(models.UniTupleModel)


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


def load_row(rows: np.ndarray, lane: int) -> Row:
    """The row that `store_row` put there."""
    return tuple(rows[:, lane])


def store_row(rows: np.ndarray, lane: int, values: np.ndarray, at: int) -> None:
    """Keep the row that begins at `values[at]` for a lane, in a record's field [action, lane].

    Compiled, a lane's values lie together in blocks: one wide move stores a block, and the vector
    pass sorts the blocks of several lanes with a few shuffles.
    """
    rows[:, lane] = values[at : at + len(rows)]


def _row_type(matrix: Any, lane: Any) -> RowType:
    return RowType(matrix.shape[0])


@compiled_as(column, _row_type, types.NestedArray, types.Integer)
def _column(*call: Any) -> Any:
    return _load(1, *call)


@compiled_as(load_row, _row_type, types.NestedArray, types.Integer)
def _load_row(*call: Any) -> Any:
    return _load(_BLOCK, *call)


@compiled_as(
    store_row, lambda rows, lane, values, at: types.none, *(types.Array, types.Integer) * 2
)
def _store_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    _, _, values, at = arguments
    source = builder.gep(context.make_array(signature.args[2])(context, builder, values).data, [at])
    for first, width, target in _blocks(context, builder, signature, arguments, _BLOCK):
        cgutils.raw_memcpy(
            builder, target, cgutils.gep(builder, source, first), at.type(width), 8, 8
        )
    return context.get_dummy_value()


def _load(block: int, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values = [
        builder.load(cgutils.gep_inbounds(builder, address, k))
        for _, width, address in _blocks(context, builder, signature, arguments, block)
        for k in range(width)
    ]
    return context.make_tuple(builder, signature.return_type, values)


def _blocks(context: Any, builder: Any, signature: Any, arguments: Any, block: int) -> Any:
    """The first index, the width and the address of each of a lane's blocks."""
    (height, lanes), (matrix, lane) = signature.args[0].shape, arguments[:2]
    data = context.make_array(signature.args[0])(context, builder, matrix).data
    for first in range(0, height, block):
        width = min(block, height - first)
        offset = builder.add(builder.mul(lane, lane.type(width)), lane.type(first * lanes))
        yield first, width, builder.gep(data, [offset], inbounds=True)
