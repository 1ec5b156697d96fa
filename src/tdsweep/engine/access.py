"""Reach and copy the objects of a batch, compiled or as Python."""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tdsweep.engine.deep_copies import copy_of
from tdsweep.engine.instances import get_member, instance_at, member_array, set_member, word_address
from tdsweep.engine.layout import Array, Fixed, Layout
from tdsweep.numerics.intrinsics import WORD, compiled_as


def copy_into(target: Any, source: Any) -> None:
    """Make an object, and what its arrays hold, like another of its class."""
    vars(target).update(copy_of(vars(source)))


@compiled_as(copy_into, lambda target, source: types.none(target, source))
def _copy_into(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (target, source), (there, here) = signature.args, values
    for name, (at, kind, typed) in target.members.items():
        if isinstance(kind, Fixed) or name not in source.members:
            continue
        value, given = get_member(context, builder, source, here, name), source.members[name][2]
        if isinstance(kind, Layout):
            inner = get_member(context, builder, target, there, name), value
            _copy_into(context, builder, types.none(typed, given), inner)
        elif not isinstance(kind, Array):
            set_member(context, builder, types.none(target, given), (there, value), name)
        elif kind.writable:
            old = context.make_array(typed)(
                context, builder, member_array(context, builder, there, at, kind, typed)
            )
            new = context.make_array(given)(context, builder, value)
            cgutils.raw_memcpy(builder, old.data, new.data, old.nitems, old.itemsize)
    return context.get_dummy_value()


def put_back(objects: Any, index: int, one: Any) -> None:
    """Keep what has become of a `local` copy."""


@compiled_as(put_back, lambda words, index, one: types.none(words, types.intp, one))
def _put_back(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row = _row_of(context, builder, signature, values, copied=False)
    for word in range(signature.args[0].size):
        builder.store(
            builder.load(word_address(builder, values[2], word)), word_address(builder, row, word)
        )
    return context.get_dummy_value()


def item(objects: Any, index: int) -> Any:
    return objects[index]


def local(objects: Any, index: int) -> Any:
    """The same. Compiled, it is a copy on the stack, whose numbers can live in registers."""
    return objects[index]


def _row_of(context: Any, builder: Any, signature: Any, values: Any, copied: bool) -> Any:
    words = signature.args[0]
    data = context.make_array(words)(context, builder, values[0]).data
    first = builder.gep(data, [builder.mul(values[1], WORD(words.size))], inbounds=True)
    if copied:
        stack = cgutils.alloca_once(builder, ir.ArrayType(WORD, words.size))
        source, first = first, builder.bitcast(stack, first.type)
        cgutils.raw_memcpy(builder, first, source, WORD(words.size), 8, 8)
    return instance_at(builder, first, WORD(1))


for _function in (item, local):
    compiled_as(_function, lambda words, index: words.instance(words, types.intp))(
        partial(_row_of, copied=_function is local)
    )
