"""What compiled kernels build on: blocks of bits held in vector registers, and atomic counters.

LLVM maps a block to the widest instructions that the processor has. Nothing here checks bounds.
"""

import math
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
from numba.core.runtime import rtsys
from numba.extending import intrinsic, models, overload, register_model

__all__: list[str] = []

WORDS = 16
BLOCK_BITS = 64 * WORDS
_CACHE_LINE = 64
_HALF = np.dtype([("words", np.uint64, WORDS // 2)])

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
_RELEASE = f"{zlib.crc32(b''.join(map(Path.read_bytes, _SOURCES))):08x}"


class _OptionalCache(FunctionCache):
    """A full disk or an unreadable cache costs time, and not the result."""

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, which compiled code does not need."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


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


def aligned(array: np.ndarray, rows: int, boundary: int) -> np.ndarray:
    """`rows` of an array that has `boundary` bytes to spare, from an address that this divides."""
    skip = -array.ctypes.data % boundary // array.strides[0]
    return array[skip : skip + rows]


def empty_blocks(*shape: int, words: int = WORDS) -> np.ndarray:
    """Zeroed uint64[*shape, words], aligned so that no block straddles cache lines."""
    size = math.prod(shape) * words
    flat = np.zeros(size + _CACHE_LINE // 8, np.uint64)
    return aligned(flat, size, _CACHE_LINE).reshape(*shape, words)


def blocks_like(blocks: np.ndarray, *shape: int) -> np.ndarray:
    """Zeroed blocks, narrowed if these are."""
    return empty_blocks(*shape, words=blocks.shape[-1] * blocks.itemsize // 8).view(blocks.dtype)


def narrowed(blocks: np.ndarray, bits: int) -> np.ndarray:
    """Where `bits` fit in half a block, those halves; else the blocks as they are.

    A half is one record, so that its size is in the array's type, and a kernel is compiled for it.
    """
    if 2 * bits > BLOCK_BITS:
        return blocks
    halves = empty_blocks(*blocks.shape[:-1], words=WORDS // 2)
    halves[:] = blocks[..., : WORDS // 2]
    return halves.view(_HALF)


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
    def __init__(self, words: int) -> None:
        super().__init__(f"Block{words}")
        self.words = words


_block = _BlockType(WORDS)


def _block_in(array: Any) -> _BlockType:
    return _BlockType(array.dtype.size // 8) if isinstance(array.dtype, types.Record) else _block


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(ir.IntType(64), numba_type.words))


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
def blocks_of(_: Any, array: Any) -> Any:
    """The length of an array's second axis. Of `narrowed` blocks, the compiler knows it to be 1."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if _block_in(array) != _block:
            return context.get_constant(types.intp, 1)
        return builder.extract_value(context.make_array(array)(context, builder, *args).shape, 1)

    return types.intp(array), build


@intrinsic
def assume(_: Any, fact: Any) -> Any:
    """Tell the compiler what always holds, such as the width of an array's rows."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.assume(*args)

    return types.none(types.boolean), build


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Start to bring a row of a contiguous array into the cache. Any row number is harmless."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        own, octet = context.make_array(array)(context, builder, args[0]), ir.IntType(8)
        offset = builder.mul(args[1], builder.extract_value(own.strides, 0))
        address = builder.gep(builder.bitcast(own.data, octet.as_pointer()), [offset])
        options = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, to keep, and as data
        kind = ir.FunctionType(ir.VoidType(), [own.type for own in (address, *options)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *options])

    return types.none(array, types.intp), build


@intrinsic
def zero(_: Any) -> Any:
    """An empty block."""
    return _block(), lambda *_: ir.Constant(_VECTOR, None)


@intrinsic
def zero_like(_: Any, array: Any) -> Any:
    """An empty block, of the size that an array holds."""
    block = _block_in(array)
    return block(array), lambda context, *_: context.get_constant_null(block)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Block number `index` of an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, args, vector), align=8)

    return _block_in(array)(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, index: Any, block: Any) -> Any:
    """Write block number `index` of an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, args[2].type), align=8)

    return types.none(array, types.intp, _block_in(array)), build


@intrinsic
def count(_: Any, block: Any) -> Any:
    """The set bits of each word of a block."""
    return block(block), lambda _, builder, __, args: _call(
        builder, "llvm.ctpop", args[0].type, *args
    )


@intrinsic
def total(_: Any, block: Any) -> Any:
    """The sum of a block's words."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.add", ir.IntType(64), *args)

    return types.int64(block), build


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

        return left(left, right), build

    @overload(operation, jit_options={"_nrt": False, "forceinline": True})
    def on_blocks(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _BlockType) and left == right:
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
