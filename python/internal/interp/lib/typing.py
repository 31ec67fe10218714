"""Names for annotations, which are never evaluated, and for type aliases."""

TYPE_CHECKING = False


class _Hint:
    def __getitem__(self, parameters):
        return self

    def __or__(self, other):
        return self

    __ror__ = __or__


Annotated = Any = Callable = ClassVar = Dict = Final = FrozenSet = _Hint()
Generator = Iterable = Iterator = List = Literal = Mapping = NoReturn = _Hint()
Optional = Self = Sequence = Set = Tuple = Type = TypeAlias = Union = _Hint()


class Generic:
    def __class_getitem__(cls, parameters):
        return cls


class Protocol(Generic):
    pass


def TypeVar(name, *constraints, **options):
    return _Hint()


def NewType(name, base):
    return lambda value: value


def cast(hint, value):
    return value


def final(definition):
    return definition


overload = final
