"""Fetching one row and its related rows, where every turn does so. Writing such SQL takes longer than running it."""

from functools import cached_property
from itertools import islice
from typing import Any, Generic, TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL

from common.database import one_row

M = TypeVar("M", bound=models.Model)


class Lookup(Generic[M]):
    """As `select_related(*related).filter(…).first()`, for a unique row, but with the SQL written only once.

    `related` follows foreign keys forwards, and names a parent before what hangs from it.
    """

    def __init__(self, model: type[M], *, by: tuple[str, ...], related: tuple[str, ...] = ()) -> None:
        self._model, self._keys, self._related = model, by, related

    def __call__(self, *values: Any) -> M | None:
        if (row := one_row(self._sql, *values)) is None:
            return None
        columns = iter(row)
        found: dict[str, Any] = {}
        for path, model in self._models.items():
            fields = model._meta.concrete_fields
            stored = [_converted(*pair) for pair in zip(fields, islice(columns, len(fields)), strict=True)]
            one = model.from_db(connection.alias, [field.attname for field in fields], stored)
            if one.pk is not None:
                found[path] = one
                if path:
                    parent, _, name = path.rpartition("__")
                    setattr(found[parent], name, one)
        return found[""]

    @cached_property
    def _models(self) -> dict[str, Any]:
        by_path: dict[str, Any] = {"": self._model}
        for path in self._related:
            parent, _, name = path.rpartition("__")
            by_path[path] = by_path[parent]._meta.get_field(name).related_model
        return by_path

    @cached_property
    def _sql(self) -> str:
        rows = self._model._base_manager.order_by()
        for key in self._keys:
            rows = rows.filter(**{key: RawSQL("%s", [0])})
        columns = [
            models.F(f"{path}__{field.attname}".removeprefix("__"))
            for path, model in self._models.items()
            for field in model._meta.concrete_fields
        ]
        return rows.values_list(*columns).query.sql_with_params()[0]


def _converted(field: Any, value: Any) -> Any:
    for convert in field.get_db_converters(connection):
        value = convert(value, field, connection)
    return value
