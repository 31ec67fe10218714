"""Tools for functions."""

_ABSENT = object()


def reduce(function, iterable, initial=_ABSENT):
    items = iter(iterable)
    result = next(items, _ABSENT) if initial is _ABSENT else initial
    if result is _ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    for item in items:
        result = function(result, item)
    return result


def wraps(wrapped):
    def decorate(wrapper):
        for name in ("__module__", "__name__", "__qualname__", "__doc__"):
            if hasattr(wrapped, name):
                setattr(wrapper, name, getattr(wrapped, name))
        vars(wrapper).update(getattr(wrapped, "__dict__", {}))
        wrapper.__wrapped__ = wrapped
        return wrapper

    return decorate


class partial:
    def __init__(self, func, /, *args, **keywords):
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args, **keywords):
        return self.func(*self.args, *args, **(self.keywords | keywords))


def lru_cache(maxsize=128):
    if callable(maxsize):
        return lru_cache()(maxsize)

    def decorate(function):
        results = {}

        @wraps(function)
        def cached(*args, **keywords):
            lone_int = len(args) == 1 and not keywords and type(args[0]) is int
            key = args[0] if lone_int else (args, tuple(keywords.items()))
            result = results.pop(key) if key in results else function(*args, **keywords)
            results[key] = result
            if maxsize is not None and len(results) > maxsize:
                del results[next(iter(results))]
            return result

        cached.cache_clear = results.clear
        return cached

    return decorate


def cache(function):
    return lru_cache(None)(function)
