"""What compiled code can do with tables of records, beyond what numba offers."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
)

T = TypeVar("T")
_CACHE_LINE = 64


def _intrinsic(define: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(define)


# References


@_intrinsic
def _by_reference(_: Any, target: Any) -> Any:
    """Return a named tuple of tables as one pointer, which is valid until the kernel returns.

    numba passes a tuple of arrays as all of their fields, about a hundred arguments for a brain.
    Through a reference, a table has only a length and rows, and a negative row does not count from
    its end. The only row of a field `name_table` is `name`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return _Reference(target)(target), generate


class _Reference(types.Type):  # type: ignore[misc]
    def __init__(self, target: Any):
        self.target = target
        super().__init__(f"reference to {target}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return f"ref{self.target.instance_class.__name__}", ()

    def type_of(self, field: str) -> Any:
        if field not in self.target.fields:
            return self.type_of(f"{field}_table").dtype
        own = self.target[self.target.fields.index(field)]
        is_table = isinstance(own, types.Array) and isinstance(own.dtype, types.Record)
        return _Rows(own.dtype) if is_table else own


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Reference):
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, kind: _Reference, field: str) -> Any:
        return kind.type_of(field)


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _load_field(context: Any, builder: Any, kind: _Reference, pointer: Any, field: str) -> Any:
    if field not in kind.target.fields:
        rows = _load_field(context, builder, kind, pointer, f"{field}_table")
        return builder.extract_value(rows, 0)
    place = kind.target.fields.index(field)
    address = cgutils.gep_inbounds(builder, pointer, 0, place)
    if not isinstance(kind.type_of(field), _Rows):
        return builder.load(address)
    array = context.make_array(kind.target[place])(context, builder, ref=address)
    return cgutils.make_anonymous_struct(builder, [array.data, array.nitems])


class _Rows(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any):
        self.dtype = dtype
        super().__init__(f"rows of {dtype}")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any]]:
        return "rows", (self.dtype,)


@register_model(_Rows)
class _RowsModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Rows):
        super().__init__(manager, kind, [("data", types.CPointer(kind.dtype)), ("n", types.intp)])


@infer_global(operator.getitem)
class _RowType(AbstractTemplate):  # type: ignore[misc]
    def generic(self, given: Any, _: Any) -> Any:
        rows, row = given
        fits = isinstance(rows, _Rows) and isinstance(row, types.Integer)
        return rows.dtype(rows, types.intp) if fits else None


@infer_global(len)
class _LengthType(AbstractTemplate):  # type: ignore[misc]
    def generic(self, given: Any, _: Any) -> Any:
        return types.intp(*given) if isinstance(given[0], _Rows) else None


@lower_builtin(operator.getitem, _Rows, types.intp)  # type: ignore[untyped-decorator]
def _row(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.gep(builder.extract_value(given[0], 0), [given[1]], inbounds=True)


@lower_builtin(len, _Rows)  # type: ignore[untyped-decorator]
def _length(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.extract_value(given[0], 1)


# Linked lists


@_intrinsic
def _linked_rows(_: Any, rows: Any, first: Any, link: Any) -> Any:
    """Iterate over a list's indexes: `first`, then each row's field `link`, until a negative."""
    kind = _LinkedList(rows.dtype, link.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = builder.extract_value(arguments[0], 0)
        return cgutils.make_anonymous_struct(builder, [data, arguments[1]])

    return kind(rows, types.intp, link), generate


class _LinkedList(types.SimpleIterableType):  # type: ignore[misc]
    def __init__(self, dtype: Any, link: str):
        self.dtype = dtype
        super().__init__(f"list by {link} of {dtype}", _ListIterator(dtype, link))


class _ListIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, dtype: Any, link: str):
        self.dtype = dtype
        self.link = link
        super().__init__(f"iterator by {link} of {dtype}", types.intp)


@register_model(_LinkedList)
@register_model(_ListIterator)
class _ListModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any):
        index = types.intp if isinstance(kind, _LinkedList) else types.CPointer(types.intp)
        super().__init__(manager, kind, [("data", types.CPointer(kind.dtype)), ("index", index)])


@lower_builtin("getiter", _LinkedList)  # type: ignore[untyped-decorator]
def _start_list(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    data, first = cgutils.unpack_tuple(builder, given[0])
    return cgutils.make_anonymous_struct(builder, [data, cgutils.alloca_once_value(builder, first)])


@lower_builtin("iternext", _ListIterator)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next_in_list(context: Any, builder: Any, signature: Any, given: Any, result: Any) -> None:
    row_type, link = signature.args[0].dtype, signature.args[0].link
    data, cursor = cgutils.unpack_tuple(builder, given[0])
    index = builder.load(cursor)
    goes_on = builder.icmp_signed(">=", index, index.type(0))
    result.set_valid(goes_on)
    with builder.if_then(goes_on):
        result.yield_(index)
        row = builder.gep(data, [index], inbounds=True)
        following = builder.load(_address(context, builder, row_type, row, link))
        builder.store(builder.sext(following, index.type), cursor)


def _address(context: Any, builder: Any, row_type: Any, row: Any, field: str) -> Any:
    stored_as = context.get_data_type(row_type.typeof(field))
    return cgutils.get_record_member(builder, row, row_type.offset(field), stored_as)


# Writing and prefetching rows


def row_writer(
    layout: Callable[[Any], tuple[Sequence[str], Mapping[str, int]]],
) -> Callable[[Any, Any], None]:
    """Make a compiled `write(row, named_tuple)`.

    For the tuple's class, `layout` gives the column of each field, and constants for other columns.
    """

    def write(_: Any, row: Any, values: Any) -> Any:
        columns, constants = layout(values.instance_class)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            def store(column: str, value: Any, kind: Any) -> None:
                kind = kind.dtype if isinstance(kind, types.IntEnumMember) else kind
                converted = context.cast(builder, value, kind, row.typeof(column))
                builder.store(converted, _address(context, builder, row, arguments[0], column))

            for place, column in enumerate(columns):
                store(column, builder.extract_value(arguments[1], place), values[place])
            for column, constant in constants.items():
                store(column, context.get_constant(types.int64, constant), types.int64)

        return types.void(row, values), generate

    writer: Callable[[Any, Any], None] = _intrinsic(write)
    return writer


@_intrinsic
def _prefetch(_: Any, table: Any, row: Any) -> Any:
    """Ask the processor for the beginning of a row before it is needed. It changes no result."""
    for_reading, keep_near, is_data = 0, 3, 1

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        held = context.make_helper(builder, table, arguments[0])
        place = arguments[1]
        if getattr(table, "ndim", 1) > 1:
            place = builder.mul(place, builder.extract_value(held.shape, 1))
        address = builder.bitcast(builder.gep(held.data, [place]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        size = context.get_abi_sizeof(context.get_data_type(table.dtype))
        may_cross_lines = _CACHE_LINE % size != 0
        for offset in (0, size - 1) if may_cross_lines else (0,):
            byte = builder.gep(address, [cgutils.intp_t(offset)])
            builder.call(function, [byte, *map(cgutils.int32_t, (for_reading, keep_near, is_data))])

    return types.void(table, types.intp), generate


by_reference: Callable[[T], T] = _by_reference
linked_rows: Callable[[Any, int, str], Iterable[int]] = _linked_rows
prefetch: Callable[[Any, int], None] = _prefetch
