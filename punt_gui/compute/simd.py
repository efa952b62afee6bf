"""Short vectors for Numba kernels, so that one step works on `WIDTH` alignments, or features, at once.

A `SimdVector` is an LLVM vector, which compiles to whatever vector instructions the processor has. Inside a
kernel it takes `+ - * /`, with another such value or with a scalar. Arrays of them are C-contiguous, with `WIDTH` as
their last dimension, and are addressed by flat row number. Nothing checks bounds.

Numba compiles a kernel again only when its own file changes. After an edit, delete the kernels' `__pycache__`.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Ints

WIDTH = 32
kernel: Callable[[Any], Any] = compiled(error_model="numpy")
inlined: Callable[[Any], Any] = compiled(error_model="numpy", forceinline=True)
_operation: Callable[[Any], Any] = intrinsic


def groups(lengths: Sequence[Any]) -> Iterator[Ints]:
    """Positions in `lengths`, longest first and up to `WIDTH` at a time, so that the SIMD vectors are well filled."""
    order = np.array(sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True))
    return (order[start : start + WIDTH] for start in range(0, len(order), WIDTH))


class SimdVector(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"SimdVector({dtype})")


@register_model(SimdVector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: SimdVector) -> None:
        super().__init__(manager, vector_type, ir.VectorType(manager.lookup(vector_type.dtype).get_value_type(), WIDTH))


def _spread(context: Any, builder: Any, value: Any, given: types.Type, vector_type: SimdVector) -> Any:
    if given == vector_type:
        return value
    blank = ir.Constant(context.get_value_type(vector_type), None)
    first = builder.insert_element(blank, context.cast(builder, value, given, vector_type.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


def _elementwise(emit: Callable[..., Any], *given: types.Type) -> Any:
    """The signature and code of `emit(builder, is_float, *vectors)`, with scalars broadcast to vectors."""
    vector_type = next(kind for kind in given if isinstance(kind, SimdVector))

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            _spread(context, builder, value, kind, vector_type) for value, kind in zip(values, given, strict=True)
        ]
        return emit(builder, isinstance(vector_type.dtype, types.Float), *vectors)

    return vector_type(*given), code


def _define(operators: Sequence[Any], on_floats: str, on_integers: str) -> None:
    def emit(builder: Any, is_float: bool, a: Any, b: Any) -> Any:
        return (
            getattr(builder, on_floats)(a, b, flags=["contract"]) if is_float else getattr(builder, on_integers)(a, b)
        )

    apply = _operation(lambda typing, a, b: _elementwise(emit, a, b))
    for function in operators:
        overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if SimdVector in (type(a), type(b)) else None)


_define((operator.add, operator.iadd), "fadd", "add")
_define((operator.sub, operator.isub), "fsub", "sub")
_define((operator.mul, operator.imul), "fmul", "mul")
_define((operator.truediv,), "fdiv", "sdiv")


def _select(builder: Any, is_float: bool, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select((builder.fcmp_ordered if is_float else builder.icmp_signed)(">", a, b), then, otherwise)


@_operation
def if_above(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the elements where a > b, and `otherwise` in the rest."""
    return _elementwise(_select, a, b, then, otherwise)


@_operation
def larger(typing: Any, a: Any, b: Any) -> Any:
    """Each element's maximum; b where a is NaN."""
    return _elementwise(lambda builder, is_float, a, b: _select(builder, is_float, a, b, a, b), a, b)


def _call(builder: Any, name: str, result: Any, a: Any) -> Any:
    """One of LLVM's own functions of a float32 vector."""
    signature = ir.FunctionType(result, [a.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f32"), [a])


def _integers(bits: int, values: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(bits), WIDTH), values)


@_operation
def root(typing: Any, a: Any) -> Any:
    """The square root, of a float32 vector."""
    return _elementwise(lambda builder, is_float, a: _call(builder, "sqrt", a.type, a), a)


@_operation
def rounded(typing: Any, a: Any) -> Any:
    """The nearest whole numbers, of a float32 vector."""
    return _elementwise(lambda builder, is_float, a: _call(builder, "rint", a.type, a), a)


@_operation
def power_of_two(typing: Any, exponent: Any) -> Any:
    """Of a float32 vector that holds whole numbers from -126 to 127."""

    def emit(builder: Any, is_float: bool, exponent: Any) -> Any:
        bias = _integers(32, 127)
        biased = builder.add(builder.fptosi(exponent, bias.type), bias)
        return builder.bitcast(builder.shl(biased, _integers(32, 23)), exponent.type)

    return _elementwise(emit, exponent)


def _exchanged(builder: Any, a: Any, distance: int) -> Any:
    return builder.shuffle_vector(a, a, _integers(32, [element ^ distance for element in range(WIDTH)]))


_DISTANCES = [1 << bit for bit in range(WIDTH.bit_length() - 1)]


@_operation
def swapped_pairs(typing: Any, a: Any) -> Any:
    """Elements 1, 0, 3, 2 and so on."""
    return _elementwise(lambda builder, is_float, a: _exchanged(builder, a, 1), a)


@_operation
def hadamard(typing: Any, a: Any) -> Any:
    """The Walsh-Hadamard transform across a float32 vector. It multiplies every inner product by `WIDTH`."""

    def emit(builder: Any, is_float: bool, a: Any) -> Any:
        for distance in _DISTANCES:
            signs = ir.Constant(a.type, [-1.0 if element & distance else 1.0 for element in range(WIDTH)])
            signed = builder.fmul(a, signs, flags=["contract"])
            a = builder.fadd(signed, _exchanged(builder, a, distance), flags=["contract"])
        return a

    return _elementwise(emit, a)


def _reduction(combine: Callable[..., Any], vector_type: SimdVector) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (a,) = values
        for distance in reversed(_DISTANCES):
            a = combine(builder, a, _exchanged(builder, a, distance))
        return builder.extract_element(a, ir.IntType(32)(0))

    return vector_type.dtype(vector_type), code


@_operation
def horizontal_sum(typing: Any, a: Any) -> Any:
    """Of a float32 vector."""
    return _reduction(lambda builder, a, b: builder.fadd(a, b), a)


@_operation
def horizontal_maximum(typing: Any, a: Any) -> Any:
    """Of a float32 vector."""
    return _reduction(lambda builder, a, b: _select(builder, True, a, b, a, b), a)


@_operation
def zeros(typing: Any, array: Any) -> Any:
    """A vector of zeros, of an array's dtype."""
    vector_type = SimdVector(array.dtype)
    return vector_type(array), lambda context, builder, signature, values: ir.Constant(
        context.get_value_type(vector_type), None
    )


def _address(context: Any, builder: Any, array: types.Array, values: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    rows = builder.bitcast(data, context.get_value_type(SimdVector(array.dtype)).as_pointer())
    return builder.gep(rows, [values[1]])


@_operation
def load(typing: Any, array: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values), align=1)

    return (SimdVector(array.dtype)(array, types.intp), code) if array.layout == "C" else None


@_operation
def store(typing: Any, array: Any, row: Any, vector_type: Any) -> Any:
    """Write a row. Whole numbers in a float vector may go into an integer array."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = values[2]
        if vector_type.dtype != array.dtype:
            vector = builder.fptosi(vector, context.get_value_type(SimdVector(array.dtype)))
        builder.store(vector, _address(context, builder, array, values), align=1)

    return (types.void(array, types.intp, vector_type), code) if array.layout == "C" else None


def _address_at(context: Any, builder: Any, array: types.Array, values: Any) -> Any:
    element = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
    return builder.bitcast(element, context.get_value_type(SimdVector(array.dtype)).as_pointer())


@_operation
def load_floats(typing: Any, array: Any, start: Any) -> Any:
    """A float32 vector from any flat position in an array. An array of int16 is taken to hold bfloat16."""
    vector_type = SimdVector(types.float32)

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.load(_address_at(context, builder, array, values), align=1)
        if array.dtype == types.int16:
            shift = _integers(32, 16)
            vector = builder.shl(builder.zext(vector, shift.type), shift)
        return builder.bitcast(vector, context.get_value_type(vector_type))

    return (vector_type(array, types.intp), code) if array.layout == "C" else None


@_operation
def store_floats(typing: Any, array: Any, start: Any, vector_type: Any) -> Any:
    """The reverse of `load_floats`. An array of uint8 takes whole numbers."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector, half, stored = values[2], _integers(32, 0x8000), context.get_value_type(SimdVector(array.dtype))
        if array.dtype == types.int16:
            nearest = builder.add(builder.bitcast(vector, half.type), half)
            vector = builder.trunc(builder.lshr(nearest, _integers(32, 16)), stored)
        elif array.dtype == types.uint8:
            vector = builder.trunc(builder.fptosi(vector, half.type), stored)
        builder.store(vector, _address_at(context, builder, array, values), align=1)

    return (types.void(array, types.intp, vector_type), code) if array.layout == "C" else None


@kernel
def blank(rows: int, dtype: Any) -> np.ndarray:
    """Zeroed vectors that start on a cache line, since one that straddles two is slow to move."""
    room = np.zeros(rows * WIDTH + 64, dtype)
    skip = (64 - np.int64(room.ctypes.data) % 64) // room.itemsize
    return room[skip : skip + rows * WIDTH].reshape(rows, WIDTH)
