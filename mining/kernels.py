"""What compiled kernels build on: blocks of bits held in vector registers, and atomic counters.

LLVM maps a block to the widest instructions that the processor has. Nothing here checks bounds.
"""

import operator
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, models, overload, register_model

__all__: list[str] = []

WORDS = 16
BLOCK_BITS = 64 * WORDS
_CACHE_LINE = 64

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
_RELEASE = f"{zlib.crc32(b''.join(map(Path.read_bytes, _SOURCES))):08x}"


class _OptionalCache(FunctionCache):
    """A full disk or an unreadable cache costs time, and not the result."""

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Cached under a name that changes with any source file of this package.

    Numba notices changes only in a kernel's own file, and fails on a cache that names an old type.
    """
    function.__qualname__ += f"_{_RELEASE}"
    dispatcher: Any = njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        dispatcher._cache = _OptionalCache(function)
    return dispatcher


# Kernels get their working arrays from the caller. That lets them do without reference counts,
# which threads would otherwise fight over.
kernel: Callable[[Callable[..., Any]], Any] = partial(compiled, _nrt=False)
inlined: Callable[[Callable[..., Any]], Any] = njit(
    _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)


def blocks_for(bits: int) -> int:
    return max(1, -(-bits // BLOCK_BITS))


def empty_blocks(*shape: int) -> np.ndarray:
    """Zeroed uint64[*shape, WORDS], aligned so that no block straddles cache lines."""
    size = int(np.prod(shape)) * WORDS
    words = np.zeros(size + _CACHE_LINE // 8, np.uint64)
    skip = -words.ctypes.data % _CACHE_LINE // 8
    return words[skip : skip + size].reshape(*shape, WORDS)


def pack(flags: np.ndarray) -> np.ndarray:
    """bool[..., n] as uint64[..., block, WORDS]."""
    blocks = empty_blocks(*flags.shape[:-1], blocks_for(flags.shape[-1]))
    packed = np.packbits(flags, axis=-1, bitorder="little")
    width = blocks.shape[-2] * WORDS
    blocks.reshape(*flags.shape[:-1], width).view(np.uint8)[..., : packed.shape[-1]] = packed
    return blocks


def unpack(blocks: np.ndarray, n: int) -> np.ndarray:
    """The inverse of `pack`."""
    words = np.ascontiguousarray(blocks).reshape(*blocks.shape[:-2], blocks.shape[-2] * WORDS)
    return np.unpackbits(words.view(np.uint8), axis=-1, count=n, bitorder="little").view(bool)


_VECTOR = ir.VectorType(ir.IntType(64), WORDS)


class _BlockType(types.Type):
    def __init__(self) -> None:
        super().__init__("Block")


_block = _BlockType()


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, args: Any, unit: Any) -> Any:
    """The address of unit number `args[1]` in the contiguous array `args[0]`."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, unit.as_pointer()), [args[1]])


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    """Call the LLVM intrinsic `name` for this type of vector."""
    name += f".v{vector.type.count}{vector.type.element}"
    function_type = ir.FunctionType(result, [vector.type])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, [vector])


@intrinsic
def zero(_: Any) -> Any:
    """An empty block."""
    return _block(), lambda *_: ir.Constant(_VECTOR, None)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Block number `index` of an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _VECTOR), align=8)

    return _block(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, index: Any, block: Any) -> Any:
    """Write block number `index` of an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, _VECTOR), align=8)

    return types.none(array, types.intp, _block), build


@intrinsic
def count(_: Any, block: Any) -> Any:
    """The set bits of each word of a block."""
    return _block(_block), lambda _, builder, __, args: _call(builder, "llvm.ctpop", _VECTOR, *args)


@intrinsic
def total(_: Any, block: Any) -> Any:
    """The sum of a block's words."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.add", ir.IntType(64), *args)

    return types.int64(_block), build


def _in_every_word(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(_VECTOR, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.Constant(ir.VectorType(ir.IntType(32), WORDS), None))


@intrinsic
def filled(_: Any, word: Any) -> Any:
    """A block of equal words."""
    return _block(types.int64), lambda _, builder, __, args: _in_every_word(builder, *args)


def _shift(instruction: str) -> Any:
    @intrinsic
    def shift(_: Any, block: Any, bits: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(args[0], _in_every_word(builder, args[1]))

        return _block(_block, types.int64), build

    return shift


shifted = _shift("shl")  # shifted(block, bits) is each word times 2**bits
shifted_down = _shift("lshr")


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args)

        return _block(left, right), build

    @overload(operation, jit_options={"_nrt": False, "forceinline": True})
    def on_blocks(left, right):  # type: ignore[no-untyped-def]
        if left == _block and right == _block:
            return lambda left, right: apply(left, right)
        return None


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.add, "add")


def _atomic(operation: str) -> Any:
    @intrinsic
    def update(_: Any, array: Any, index: Any, value: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = _address(context, builder, signature, args, args[2].type)
            return builder.atomic_rmw(operation, address, args[2], "monotonic")

        return array.dtype(array, types.intp, array.dtype), build

    return update


@intrinsic
def peek(_: Any, array: Any, index: Any) -> Any:
    """Read from an int64 array, seeing what other threads wrote."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, ir.IntType(64))
        return builder.load_atomic(address, "monotonic", 8)

    return types.int64(array, types.intp), build


fetch_add = _atomic("add")  # fetch_add(array, flat index, value) returns the value before
fetch_max = _atomic("max")
