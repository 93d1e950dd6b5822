"""Explicit vector instructions for the loops.

A *vector* is LANES float32 values in one register, and a *stack* is a few vectors held at once.
Arithmetic works vector by vector, and a stack of one is repeated to match a taller stack. Arrays
are C-contiguous float32, addressed by element whatever their shape, with no bounds checks.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, register_model

from ushapelet.lanes import vector_lanes

# An instruction is called without its first argument, which a type checker cannot follow.
intrinsic: Callable[..., Any] = numba.extending.intrinsic

LANES = vector_lanes()
SORT_LANES = 32

_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, LANES)
_INDEX = ir.IntType(32)
_CACHE_LINE = 64


def aligned(
    shape: int | tuple[int, ...], fill: float | None = None, dtype: Any = "f4"
) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape if isinstance(shape, tuple) else [shape]) * np.dtype(dtype).itemsize
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    skip = -raw.__array_interface__["data"][0] % _CACHE_LINE
    array = raw[skip : skip + size].view(dtype).reshape(shape)
    if fill is not None:
        array.fill(fill)
    return array


class Stack(types.Type):
    def __init__(self, height: int) -> None:
        self.height = height
        super().__init__(f"Stack({height}x{LANES})")


@register_model(Stack)
class _StackModel(models.PrimitiveModel):
    def __init__(self, manager: Any, stack: Stack) -> None:
        super().__init__(manager, stack, ir.ArrayType(_VECTOR, stack.height))


def _instruction(result: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """A signature and its code. `emit` gets arrays as pointers, and stacks as lists of vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def unwrap(kind: Any, value: Any) -> Any:
            if isinstance(kind, Stack):
                return cgutils.unpack_tuple(builder, value, kind.height)
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            target = types.intp if isinstance(kind, types.Integer) else types.float32
            return context.cast(builder, value, kind, target)

        vectors = emit(builder, *map(unwrap, signature.args, values))
        return cgutils.pack_array(builder, vectors) if isinstance(result, Stack) else None

    return result(*arguments), generate


def _places(builder: Any, data: Any, first: Any, step: Any, count: int, kind: Any) -> list[Any]:
    offsets = (builder.add(first, builder.mul(step, step.type(i))) for i in range(count))
    return [builder.bitcast(builder.gep(data, [at]), kind.as_pointer()) for at in offsets]


def _repeat(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, LANES)([0] * LANES))


def _larger(builder: Any, best: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", other, best), other, best)


def _vector_by_vector(operation: Callable[..., Any], *stacks: Stack) -> Any:
    height = max(stack.height for stack in stacks)

    def emit(builder: Any, *operands: list[Any]) -> list[Any]:
        return [operation(builder, *(v[i % len(v)] for v in operands)) for i in range(height)]

    return _instruction(Stack(height), stacks, emit)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, first: Any, step: Any, height: Any) -> Any:
    """`height` vectors, `step` elements apart."""

    def emit(builder: Any, data: Any, start: Any, stride: Any, _: Any) -> list[Any]:
        places = _places(builder, data, start, stride, height.literal_value, _VECTOR)
        return [builder.load(place, align=4) for place in places]

    return _instruction(Stack(height.literal_value), (array, first, step, height), emit)


@intrinsic(prefer_literal=True)
def spread(_: Any, array: Any, first: Any, step: Any, height: Any) -> Any:
    """`height` numbers, `step` elements apart, each repeated in every lane of its vector."""

    def emit(builder: Any, data: Any, start: Any, stride: Any, _: Any) -> list[Any]:
        places = _places(builder, data, start, stride, height.literal_value, _FLOAT)
        return [_repeat(builder, builder.load(place)) for place in places]

    return _instruction(Stack(height.literal_value), (array, first, step, height), emit)


@intrinsic(prefer_literal=True)
def constant(_: Any, value: Any, height: Any) -> Any:
    def emit(builder: Any, number: Any, _: Any) -> list[Any]:
        return [_repeat(builder, number)] * height.literal_value

    return _instruction(Stack(height.literal_value), (value, height), emit)


@intrinsic
def store(_: Any, array: Any, first: Any, step: Any, stack: Any) -> Any:
    def emit(builder: Any, data: Any, start: Any, stride: Any, vectors: list[Any]) -> None:
        places = _places(builder, data, start, stride, len(vectors), _VECTOR)
        for vector, place in zip(vectors, places, strict=True):
            builder.store(vector, place, align=4)

    return _instruction(types.void, (array, first, step, stack), emit)


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _vector_by_vector(lambda builder, a, b: builder.fadd(a, b), left, right)


@intrinsic
def subtract(_: Any, left: Any, right: Any) -> Any:
    return _vector_by_vector(lambda builder, a, b: builder.fsub(a, b), left, right)


@intrinsic
def square_root(_: Any, stack: Any) -> Any:
    def root(builder: Any, vector: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        name = f"llvm.sqrt.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])

    return _vector_by_vector(root, stack)


@intrinsic
def where_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def choose(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    return _vector_by_vector(choose, left, right, then, otherwise)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _vector_by_vector(lambda builder, a, b: builder.fmul(a, b), left, right)


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, total: Any) -> Any:
    def fuse(builder: Any, a: Any, b: Any, c: Any) -> Any:
        return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

    return _vector_by_vector(fuse, left, right, total)


@intrinsic
def maximum(_: Any, best: Any, other: Any) -> Any:
    """The larger in each lane. NaN in `other` is ignored, which is how padding drops out."""
    return _vector_by_vector(_larger, best, other)


@intrinsic
def fold_maximum(_: Any, best: Any, stack: Any) -> Any:
    """`maximum` of one vector and every vector of a stack."""

    def emit(builder: Any, first: list[Any], others: list[Any]) -> list[Any]:
        return [reduce(lambda a, b: _larger(builder, a, b), first + others)]

    return _instruction(Stack(1), (best, stack), emit)


@intrinsic
def push(_: Any, top: Any, stack: Any) -> Any:
    """The stack moved down by one: `top` enters and the bottom vector leaves."""
    return _instruction(stack, (top, stack), lambda _, new, old: new + old[:-1])


@intrinsic
def bottom(_: Any, stack: Any) -> Any:
    return _instruction(Stack(1), (stack,), lambda _, vectors: vectors[-1:])


# A sort row is SORT_LANES int16 values: twice as many to an instruction as float32.
_SORT_ROW = ir.VectorType(ir.IntType(16), SORT_LANES)
_SORT_PART = ir.VectorType(ir.IntType(16), LANES)
SORT_HEIGHT = SORT_LANES // LANES


def _sort_parts(builder: Any, data: Any, row: Any) -> list[Any]:
    first = builder.mul(row, row.type(SORT_LANES))
    return _places(builder, data, first, row.type(LANES), SORT_HEIGHT, _SORT_PART)


@intrinsic
def load_sort_row(_: Any, array: Any, row: Any) -> Any:
    def emit(builder: Any, data: Any, index: Any) -> list[Any]:
        places = _sort_parts(builder, data, index)
        return [builder.sitofp(builder.load(place, align=2), _VECTOR) for place in places]

    return _instruction(Stack(SORT_HEIGHT), (array, row), emit)


@intrinsic
def store_sort_row(_: Any, array: Any, row: Any, stack: Any) -> Any:
    """Values are rounded towards zero."""

    def emit(builder: Any, data: Any, index: Any, vectors: list[Any]) -> None:
        for vector, place in zip(vectors, _sort_parts(builder, data, index), strict=True):
            builder.store(builder.fptosi(vector, _SORT_PART), place, align=2)

    return _instruction(types.void, (array, row, stack), emit)


@intrinsic
def order_sort_rows(_: Any, array: Any, low: Any, high: Any) -> Any:
    """Put two sort rows in order, column by column."""

    def emit(builder: Any, data: Any, *indices: Any) -> None:
        places = [builder.gep(builder.bitcast(data, _SORT_ROW.as_pointer()), [i]) for i in indices]
        a, b = (builder.load(place, align=2) for place in places)
        for place, comparison in zip(places, "<>", strict=True):
            builder.store(builder.select(builder.icmp_signed(comparison, a, b), a, b), place, 2)

    return _instruction(types.void, (array, low, high), emit)
