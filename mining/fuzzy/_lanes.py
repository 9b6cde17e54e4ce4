"""A block of `mining.kernels` read as one byte per patient, for kernels to use."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mining.kernels import BLOCK_BITS, _address, _block, _call

LANES = BLOCK_BITS // 8
_BYTES = ir.VectorType(ir.IntType(8), LANES)
_SUMS = ir.VectorType(ir.IntType(32), LANES)


def _choose(comparison: str) -> Any:
    @intrinsic
    def choose(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            one, other = (builder.bitcast(block, _BYTES) for block in args)
            chosen = builder.select(builder.icmp_unsigned(comparison, one, other), one, other)
            return builder.bitcast(chosen, args[0].type)

        return left(left, right), build

    return choose


def _add_up(only_count: bool) -> Any:
    @intrinsic
    def add_up(_: Any, block: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            lanes = builder.bitcast(args[0], _BYTES)
            if only_count:
                lanes = builder.icmp_unsigned("!=", lanes, ir.Constant(_BYTES, None))
            widened = builder.zext(lanes, _SUMS)
            total = _call(builder, "llvm.vector.reduce.add", _SUMS.element, widened)
            return builder.zext(total, ir.IntType(64))

        return types.int64(block), build

    return add_up


@intrinsic
def load_lanes(_: Any, array: Any, first: Any) -> Any:
    """The block that starts at any byte of an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, _BYTES.element)
        block = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(address, block.as_pointer()), align=1)

    return _block(array, types.intp), build


lesser = _choose("<")  # lesser(block, block), lane by lane
greater = _choose(">")
lane_sum = _add_up(only_count=False)  # lane_sum(block)
lanes_above_zero = _add_up(only_count=True)
