"""The type of `self` in compiled code: the address of its first word, and the stride of the rest.

`self.x` is one load, and methods are inlined, so a class costs nothing beside local variables.
"""

from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numba.np.arrayobj import populate_array

from tdsweep.engine.indexing import Member
from tdsweep.engine.layout import CLEARED, LATER, Array, Fixed, Layout, methods_of
from tdsweep.numerics import reach
from tdsweep.numerics.compiling import helper
from tdsweep.numerics.intrinsics import WORD

_NUMBERS = {"d": types.float64, "q": types.int64, "Q": types.uint64, "?": types.boolean}


class Instance(types.Type):
    """Its name stands for its layout and for all the code that its methods reach."""

    def __init__(self, layout: Layout) -> None:
        self.cls, self.methods = layout.cls, methods_of(layout.cls)
        self.members = {name: (at, kind, _type_of(kind)) for name, at, kind in layout.members}
        members = [
            (name, at, str(typed), None if isinstance(kind, Layout) else kind)
            for name, (at, kind, typed) in self.members.items()
        ]
        code = list(self.methods), reach.fingerprint(*self.methods.values())
        super().__init__(f"{layout.cls.__name__}_{reach.digest((members, code))}")
        inner = (getattr(typed, "is_users", False) for *_, typed in self.members.values())
        self.is_users = any(inner) or any(map(reach.is_users, reach.reached(self.methods.values())))

    def __reduce__(self) -> tuple:
        """Numba's cache stores a type, and only looks at it where it is known already."""
        return _known, (self.name,)


class Words(types.Array):
    """An array of instances, each `size` words long."""

    def __init__(self, instance: Instance, size: int) -> None:
        self.instance, self.size = instance, size
        super().__init__(types.uint64, 2, "C", name=f"words({instance})")

    @property
    def key(self) -> str:
        return f"{self.instance} {self.size}"

    def __reduce__(self) -> tuple:
        return _known, (self.name,)


_KNOWN: dict[str, Any] = {}


@cache
def instance_type(layout: Layout) -> Instance:
    instance = Instance(layout)
    return _KNOWN.setdefault(instance.name, instance)


@cache
def words_type(layout: Layout, size: int) -> Words:
    with global_compiler_lock:  # Numba's table of types is not safe for threads
        words = Words(instance_type(layout), size)
        return _KNOWN.setdefault(words.name, words)


def _known(name: str) -> Any:
    return _KNOWN[name]


def _type_of(kind: Any) -> Any:
    if isinstance(kind, Layout):
        return instance_type(kind)
    if isinstance(kind, Fixed):
        return types.literal(kind.value) if kind.kind in (int, str) else numba.typeof(kind.value)
    if isinstance(kind, Array):
        if kind.rebound:
            return types.Array(numba.from_dtype(kind.dtype), kind.ndim, "C")
        return Member(numba.from_dtype(kind.dtype), kind.ndim, not kind.writable)
    number = _NUMBERS[kind.code]
    return number if kind.length is None else types.UniTuple(number, kind.length)


register_model(Words)(models.ArrayModel)


@register_model(Instance)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Instance) -> None:
        members = [("first", types.CPointer(types.uint64)), ("stride", types.intp)]
        super().__init__(manager, kind, members)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = Instance

    def generic_resolve(self, this: Instance, name: str) -> Any:
        if name in this.members:
            return this.members[name][2]
        if name not in this.methods:
            return None
        method = types.Dispatcher(helper(this.methods[name]))
        _lower_calls_of(name)

        class Call(AbstractTemplate):
            key = Instance, name

            def generic(self, arguments: tuple, keywords: dict) -> Any:
                return method.get_call_type(self.context, (this, *arguments), keywords).as_method()

        return types.BoundFunction(Call, this)


@cache
def _lower_calls_of(name: str) -> None:
    @lower_builtin((Instance, name), Instance, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        method = types.Dispatcher(helper(signature.args[0].methods[name]))
        function = context.get_function(method, signature)
        context.add_linking_libs(getattr(function, "libs", ()))
        return function(builder, values)


def word_address(builder: Any, this: Any, word: int, kind: Any = WORD) -> Any:
    first, stride = builder.extract_value(this, 0), builder.extract_value(this, 1)
    place = builder.gep(first, [builder.mul(stride, WORD(word))], inbounds=True)
    return builder.bitcast(place, kind.as_pointer())


def instance_at(builder: Any, first: Any, stride: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [first, stride])


@lower_getattr_generic(Instance)
def get_member(context: Any, builder: Any, owner: Instance, this: Any, name: str) -> Any:
    if name not in owner.members:  # a method, which is bound to the same value
        return this
    at, kind, typed = owner.members[name]
    if isinstance(kind, Layout):
        return instance_at(builder, word_address(builder, this, at), builder.extract_value(this, 1))
    if isinstance(kind, Fixed):
        return context.get_constant_generic(builder, types.unliteral(typed), kind.value)
    if isinstance(kind, Array):
        return member_array(context, builder, this, at, kind, typed)
    if kind.code == "?":
        return builder.trunc(builder.load(word_address(builder, this, at)), ir.IntType(1))
    number = context.get_value_type(_NUMBERS[kind.code])
    items = [
        builder.load(word_address(builder, this, at + k, number)) for k in range(kind.length or 1)
    ]
    return items[0] if kind.length is None else context.make_tuple(builder, typed, items)


def member_array(context: Any, builder: Any, this: Any, at: int, kind: Array, typed: Any) -> Any:
    start, *shape = (
        builder.load(word_address(builder, this, at + k)) for k in range(1 + kind.ndim)
    )
    if kind.last is not None:
        shape[-1] = WORD(kind.last)
    strides = [WORD(kind.dtype.itemsize)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(typed)(context, builder)
    data = builder.inttoptr(start, array.data.type)
    owner = None  # so that no references are counted
    if kind.rebound:
        owner = builder.load(word_address(builder, this, at + 1 + kind.ndim, cgutils.voidptr_t))
    populate_array(array, data, shape, strides, strides[-1], owner)
    if kind.rebound:
        context.nrt.incref(builder, typed, array._getvalue())
    return array._getvalue()


@lower_setattr_generic(Instance)
def set_member(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    (owner, given), (this, value) = signature.args, values
    at, kind, typed = owner.members[name]
    if isinstance(kind, Fixed) and name == CLEARED:
        return
    if isinstance(kind, Array) and isinstance(given, types.Array):
        _set_array(context, builder, this, owner.members[name], given, value)
        return
    if isinstance(kind, Layout | Fixed | Array) or isinstance(given, types.Optional):
        raise TypingError(f"self.{name} cannot be replaced")
    items = [types.unliteral(one) for one in (given if kind.length else [given])]
    floats = kind.code != "d" and any(isinstance(one, types.Float) for one in items)
    if floats or (kind.code == "?" and isinstance(items[0], types.Integer)):
        wider = (0.0,) * kind.length if kind.length else 0.0 if floats else 0
        LATER.setdefault(owner.cls, {})[name] = wider  # for the next try
        raise TypingError(f"self.{name} is given a wider number")
    value = context.cast(builder, value, given, typed)
    if kind.code == "?":
        value = builder.zext(value, WORD)
    for k, item in enumerate(
        [value] if kind.length is None else cgutils.unpack_tuple(builder, value)
    ):
        builder.store(item, word_address(builder, this, at + k, item.type))


def _set_array(
    context: Any, builder: Any, this: Any, member: tuple, given: Any, value: Any
) -> None:
    (at, kind, typed), new = member, context.make_array(given)(context, builder, value)
    start = builder.ptrtoint(new.data, WORD)
    if not kind.rebound:  # as after +=
        moved = builder.icmp_unsigned("!=", start, builder.load(word_address(builder, this, at)))
        with cgutils.if_unlikely(builder, moved):
            fix = "this array cannot be replaced here. Write into it, with [:] ="
            context.call_conv.return_user_exc(builder, ValueError, (fix,))
        return
    if (given.dtype, given.ndim, given.layout, given.mutable) != (
        typed.dtype,
        typed.ndim,
        "C",
        True,
    ):
        raise TypingError("an array is replaced by one of another kind")
    old = member_array(context, builder, this, at, kind, typed)
    context.nrt.incref(builder, given, value)
    for _ in range(2):  # our own reference, and the attribute's
        context.nrt.decref(builder, typed, old)
    words = start, *cgutils.unpack_tuple(builder, new.shape), builder.ptrtoint(new.meminfo, WORD)
    for k, word in enumerate(words):
        builder.store(word, word_address(builder, this, at + k))
