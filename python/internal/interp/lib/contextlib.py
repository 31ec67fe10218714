"""Context managers from generators."""

from functools import wraps


class _GeneratorContext:
    def __init__(self, generator):
        self._generator = generator

    def __enter__(self):
        for value in self._generator:
            return value
        raise RuntimeError("generator didn't yield")

    def __exit__(self, kind, error, traceback):
        try:
            if error is None:
                next(self._generator)
            else:
                self._generator.throw(error)
        except StopIteration:
            return True
        except BaseException as raised:
            if raised is error:
                return False
            raise
        raise RuntimeError("generator didn't stop")


def contextmanager(function):
    @wraps(function)
    def manager(*args, **keywords):
        return _GeneratorContext(function(*args, **keywords))

    return manager
