"""Library methods that are declared rather than written: each takes the fields of its operation's request.

    neighbours = Method(NEIGHBOURS, "entity")

So an option that is added to a request is at once a keyword of its method, with its default and its help.
"""

from collections.abc import Callable, Coroutine, Mapping
from datetime import datetime
from functools import cached_property, reduce
from inspect import Parameter, Signature
from operator import or_
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin

from pydantic import AwareDatetime
from pydantic.fields import FieldInfo

from memvault.client.connection import Connection
from memvault.domain.operation import Operation, ReplyT
from memvault.domain.value import field_descriptions

Returned = TypeVar("Returned")
Adapter = Callable[[Connection, Any], object]
"""Makes a field's value from the caller's argument, which is None where it was left out."""


class _Declared(Generic[Returned]):
    def __init__(
        self, operation: Operation[Any, Any], positional: str, note: str, adapters: Mapping[str, Adapter]
    ) -> None:
        self._operation, self._note, self._adapters = operation, note, adapters
        self._positional = positional.split()

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Returned]:
        method: Callable[..., Returned] = self._function.__get__(instance, owner)
        return method

    def _forwarder(self) -> Any:
        raise NotImplementedError

    def _fields_from(self, connection: Connection, /, *positional: object, **keywords: object) -> Any:
        try:
            given = self._signature.bind(connection, *positional, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{self._name}(): {error}") from None
        fields = {field: given.get(argument) for argument, field in self._field_by_argument.items()}
        return fields | {field: adapt(connection, fields[field]) for field, adapt in self._adapters.items()}

    @cached_property
    def _function(self) -> Any:
        """A plain function, so that `help` and `inspect` see what they would of a written method."""
        function, described = self._forwarder(), field_descriptions(self._operation.request)
        arguments = "\n".join(
            f"{argument}: {described[field]}"
            for argument, field in self._field_by_argument.items()
            if field in described
        )
        function.__doc__ = f"{self._operation.summary}. {self._note}".strip() + f"\n\n{arguments}".rstrip()
        function.__name__, function.__qualname__ = self._name, f"{self._owner.__name__}.{self._name}"
        function.__module__, function.__signature__ = self._owner.__module__, self._signature
        return function

    @cached_property
    def _field_by_argument(self) -> dict[str, str]:
        """The positional arguments come first. The connection gives the workspace."""
        names = (each.removeprefix("*").partition("=") for each in self._positional)
        positional = {argument: field or argument for argument, _, field in names}
        taken = {"workspace", *positional.values()}
        return positional | {
            field: field for field in self._operation.request.model_fields if field not in taken
        }

    @cached_property
    def _signature(self) -> Signature:
        kinds = [
            Parameter.VAR_POSITIONAL if each.startswith("*") else Parameter.POSITIONAL_OR_KEYWORD
            for each in self._positional
        ]
        parameters = [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
        for index, (argument, field) in enumerate(self._field_by_argument.items()):
            kind = kinds[index] if index < len(kinds) else Parameter.KEYWORD_ONLY
            info, is_adapted = self._operation.request.model_fields[field], field in self._adapters
            parameters.append(_parameter(Parameter(argument, kind), info, is_adapted))
        return Signature(parameters, return_annotation=self._operation.reply)


def _parameter(parameter: Parameter, field: FieldInfo, is_adapted: bool) -> Parameter:
    """With the field's type and default, unless the method takes something else for it."""
    if parameter.kind is Parameter.VAR_POSITIONAL:
        return parameter
    annotation: Any = Parameter.empty if is_adapted else _unchecked(field.annotation)
    if field.is_required():
        return parameter.replace(annotation=annotation)
    if is_adapted:
        return parameter.replace(default=None)
    if field.default_factory:
        return parameter.replace(annotation=annotation | None, default=None)
    return parameter.replace(annotation=annotation, default=field.default)


def _unchecked(annotation: Any) -> Any:
    """The type without its validators, which would fill the help."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _unchecked(arguments[0])
    if origin in (Union, UnionType):
        return reduce(or_, map(_unchecked, arguments))
    if origin in (tuple, dict):
        return origin[tuple(map(_unchecked, arguments))]
    return datetime if annotation is AwareDatetime else annotation


class Method(_Declared[ReplyT]):
    """A method that sends one operation, and returns its reply.

    `positional` names the fields that come first: `*ids` gathers its values, and `name=conversation` gives
    a field another name. All others are keywords. None stands for the default. `note` adds to the help.
    """

    def __init__(
        self, operation: Operation[Any, ReplyT], positional: str = "", note: str = "", **adapters: Adapter
    ) -> None:
        super().__init__(operation, positional, note, adapters)

    def _forwarder(self) -> Any:
        def forward(connection: Connection, /, *positional: object, **keywords: object) -> object:
            return connection.call(self._operation, **self._fields_from(connection, *positional, **keywords))

        return forward


class AsyncMethod(_Declared[Coroutine[Any, Any, ReplyT]]):
    """A `Method` that is awaited. Its class has `call_in_thread`."""

    def __init__(
        self, operation: Operation[Any, ReplyT], positional: str = "", note: str = "", **adapters: Adapter
    ) -> None:
        super().__init__(operation, positional, note, adapters)

    def _forwarder(self) -> Any:
        async def forward(connection: Any, /, *positional: object, **keywords: object) -> object:
            fields = self._fields_from(connection, *positional, **keywords)
            return await connection.call_in_thread(self._operation, **fields)

        return forward
