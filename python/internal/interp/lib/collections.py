"""Specialized containers."""


class defaultdict(dict):
    def __init__(self, default_factory=None, /, *args, **keywords):
        super().__init__(*args, **keywords)
        self.default_factory = default_factory

    def __missing__(self, key):
        if self.default_factory is None:
            raise KeyError(key)
        self[key] = value = self.default_factory()
        return value

    def __repr__(self):
        return f"defaultdict({self.default_factory!r}, {dict(self)!r})"

    def __or__(self, other):
        return defaultdict(self.default_factory, {**self, **other})

    def __ror__(self, other):
        return defaultdict(self.default_factory, {**other, **self})

    def __ior__(self, other):
        self.update(other)
        return self

    def copy(self):
        return self | {}


class Counter(dict):
    def __init__(self, items=(), /, **keywords):
        self.update(items, **keywords)

    def __missing__(self, key):
        return 0

    def __repr__(self):
        return f"Counter({dict(self.most_common())!r})" if self else "Counter()"

    def __eq__(self, other):
        if isinstance(other, Counter):
            return all(self[key] == other[key] for key in [*self, *other])
        return dict(self) == other

    def __ne__(self, other):
        return not self == other

    def _combine(self, other, function):
        if not isinstance(other, Counter):
            return NotImplemented
        counts = {key: function(self[key], other[key]) for key in [*self, *other]}
        return Counter({key: n for key, n in counts.items() if n > 0})

    def __add__(self, other):
        return self._combine(other, lambda a, b: a + b)

    def __or__(self, other):
        return self._combine(other, max)

    def _replace_with(self, counts):
        self.clear()
        self.update(counts)
        return self

    def __iadd__(self, other):
        return self._replace_with(self + other)

    def __ior__(self, other):
        return self._replace_with(self | other)

    def update(self, items=(), /, **keywords):
        pairs = (
            items.items() if isinstance(items, dict) else ((key, 1) for key in items)
        )
        for key, n in [*pairs, *keywords.items()]:
            self[key] += n

    def copy(self):
        return Counter(self)

    def total(self):
        return sum(self.values())

    def most_common(self, n=None):
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]


class deque:
    def __init__(self, iterable=(), maxlen=None):
        self._items, self.maxlen = [], maxlen
        self.extend(iterable)

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        return iter(self._items)

    def __getitem__(self, index):
        return self._items[index]

    def __eq__(self, other):
        return isinstance(other, deque) and self._items == other._items

    def __repr__(self):
        limit = "" if self.maxlen is None else f", maxlen={self.maxlen}"
        return f"deque({self._items!r}{limit})"

    def _trim(self, index):
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop(index)

    def append(self, item):
        self._items.append(item)
        self._trim(0)

    def appendleft(self, item):
        self._items.insert(0, item)
        self._trim(-1)

    def extend(self, iterable):
        for item in list(iterable):
            self.append(item)

    def pop(self):
        return self._items.pop()

    def popleft(self):
        return self._items.pop(0)

    def clear(self):
        self._items.clear()


def namedtuple(typename, field_names, *, defaults=None):
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    fields = tuple(field_names)
    fallbacks = dict(zip(reversed(fields), reversed(tuple(defaults or ()))))

    class Record(tuple):
        _fields = fields

        def __new__(cls, /, *args, **keywords):
            named = fields[len(args) :]
            values = fallbacks | keywords
            if len(args) > len(fields) or not set(keywords) <= set(named) <= set(
                values
            ):
                raise TypeError(f"{typename}() takes the fields {', '.join(fields)}")
            return super().__new__(cls, [*args, *[values[name] for name in named]])

        def __repr__(self):
            items = ", ".join(f"{name}={item!r}" for name, item in zip(fields, self))
            return f"{type(self).__name__}({items})"

        def _asdict(self):
            return dict(zip(fields, self))

        def _replace(self, /, **changes):
            return type(self)(**(self._asdict() | changes))

    for i, name in enumerate(fields):
        setattr(Record, name, property(lambda self, i=i: self[i]))
    Record.__name__ = Record.__qualname__ = typename
    Record.__module__ = "__main__"
    return Record
