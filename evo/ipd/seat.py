"""A player's seat at a game, and the extension of Numba by which compiled strategies read it.

A strategy gets two pointers: to its seat, typed as a read-only `Game`, and to its memory. Every strategy thus
has one calling convention, so one compiled game loop calls them all by address, and counts no references.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic, models, register_model
from numba.np.arrayobj import populate_array

_HISTORIES = ("mine", "theirs")
_COUNTS = ("round", "my_last", "their_last", "my_defections", "their_defections", "my_score", "their_score")
VISIBLE = {
    "u": types.float64,
    **dict.fromkeys(_COUNTS, types.int64),
    **dict.fromkeys(_HISTORIES, types.Array(types.int8, 1, "C", readonly=True)),
}
# The seat holds the address of each history. The last two fields tell who failed, if a game ends in an error.
_FIELDS = (*VISIBLE, "player", "busy")
SEAT = np.dtype([(name, np.float64 if name == "u" else np.int64) for name in _FIELDS])


class _GameType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Game")

    @property
    def key(self) -> object:
        # Cached machine code is good for one layout only.
        return _FIELDS


GAME = _GameType()
register_model(_GameType)(models.OpaqueModel)


@infer_getattr
class _GameAttributes(AttributeTemplate):  # type: ignore[misc]
    key = _GameType

    def generic_resolve(self, game: object, name: str) -> object:
        return VISIBLE.get(name)


@lower_getattr_generic(_GameType)  # type: ignore[untyped-decorator]
def _read_attribute(context: Any, builder: Any, _: object, seat: Any, name: str) -> Any:
    def read(field: str, kind: object) -> Any:
        pointer = context.get_value_type(kind).as_pointer()
        return builder.load(cgutils.pointer_add(builder, seat, 8 * _FIELDS.index(field), pointer))

    if name not in _HISTORIES:
        return read(name, VISIBLE[name])
    one = context.get_constant(types.intp, 1)
    history = context.make_array(VISIBLE[name])(context, builder)
    moves = builder.inttoptr(read(name, types.int64), history.data.type)
    played = builder.sub(read("round", types.int64), one)
    populate_array(history, data=moves, shape=[played], strides=[one], itemsize=one, meminfo=None)
    return history._getvalue()


@intrinsic  # type: ignore[untyped-decorator]
def call_rule(_: object, rule: object, seat: object, memory: object) -> Any:
    """Call the strategy compiled at address `rule` on a seat and an array that holds its memory."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention, pointers = context.call_conv, (types.voidptr, types.voidptr)
        function = builder.inttoptr(
            arguments[0], convention.get_function_type(types.int64, pointers).as_pointer()
        )
        words = context.make_array(memory)(context, builder, arguments[2]).data
        addresses = [builder.bitcast(pointer, cgutils.voidptr_t) for pointer in (arguments[1], words)]
        status, move = convention.call_function(builder, function, types.int64, pointers, addresses)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return move

    return types.int64(rule, seat, memory), generate
