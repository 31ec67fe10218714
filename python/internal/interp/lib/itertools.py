"""Iterator building blocks."""

_ABSENT = object()


def count(start=0, step=1):
    while True:
        yield start
        start = start + step


def repeat(item, times=None):
    return (item for _ in (count() if times is None else range(times)))


def cycle(iterable):
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def chain(*iterables):
    return chain.from_iterable(iterables)


chain.from_iterable = lambda iterables: (item for each in iterables for item in each)


def islice(iterable, *bounds):
    span = slice(*bounds)
    start, stop = span.start or 0, span.stop
    step = 1 if span.step is None else span.step
    if start < 0 or step < 1 or (stop is not None and stop < 0):
        raise ValueError("islice() takes no negative index and a positive step")
    positions = count() if stop is None else range(max(start, stop))
    pairs = zip(positions, iterable)
    return (item for i, item in pairs if i >= start and (i - start) % step == 0)


def accumulate(iterable, func=None, *, initial=None):
    total = _ABSENT
    for item in chain(() if initial is None else (initial,), iterable):
        if total is _ABSENT:
            total = item
        else:
            total = total + item if func is None else func(total, item)
        yield total


def pairwise(iterable):
    previous = _ABSENT
    for item in iterable:
        if previous is not _ABSENT:
            yield previous, item
        previous = item


def zip_longest(*iterables, fillvalue=None):
    iterators = [iter(each) for each in iterables]
    while True:
        row = [next(each, _ABSENT) for each in iterators]
        if all(item is _ABSENT for item in row):
            return
        yield tuple(fillvalue if item is _ABSENT else item for item in row)


def _extend(rows, choices):
    return (row + (item,) for row in rows for item in choices(row))


def product(*iterables, repeat=1):
    rows = iter([()])
    for pool in [tuple(each) for each in iterables] * repeat:
        rows = _extend(rows, lambda row, pool=pool: pool)
    return rows


def _select(pool, size, choices):
    if size < 0:
        raise ValueError("r must be non-negative")
    rows = [()]
    for _ in range(size):
        rows = _extend(rows, choices)
    return (tuple(pool[i] for i in row) for row in rows)


def combinations(iterable, r):
    pool = tuple(iterable)

    def choices(row):
        return range(row[-1] + 1 if row else 0, len(pool) - r + len(row) + 1)

    return _select(pool, r, choices)


def permutations(iterable, r=None):
    pool = tuple(iterable)
    size = len(pool) if r is None else r
    return _select(
        pool, size, lambda row: [i for i in range(len(pool)) if i not in row]
    )
