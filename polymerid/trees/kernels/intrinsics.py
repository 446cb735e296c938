"""Operations that numba cannot spell, in portable LLVM."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 32


@intrinsic
def count_below(_: Any, values: Any, start: Any, limit: Any) -> Any:
    """How many of the int32 `values[start : start + LANES]` are below `limit`, in one step."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, start, limit = arguments
        vector = ir.VectorType(ir.IntType(32), LANES)
        data = context.make_array(signature.args[0])(context, builder, values).data
        lanes = builder.load(
            builder.bitcast(builder.gep(data, [start]), vector.as_pointer()), align=4
        )
        first = builder.insert_element(vector(None), limit, ir.IntType(32)(0))
        limits = builder.shuffle_vector(first, first, vector(None))
        below = builder.bitcast(builder.icmp_signed("<", lanes, limits), ir.IntType(LANES))
        return builder.zext(builder.ctpop(below), ir.IntType(64))

    return types.int64(values, types.int64, types.int32), generate


@intrinsic
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false` for integers, with no branch to mispredict."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


@intrinsic
def bit_length(_: Any, number: Any) -> Any:
    """`int.bit_length`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(64), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), generate
