"""The command line that the geometry examples share."""

import sys


def parse(file: str | None = None, **counts: int) -> tuple[str | None, dict[str, int]]:
    """Reads `--name N` for each of the counts, whose values are the defaults, and a path if `file` describes one."""
    paths, words = [], iter(sys.argv[1:])
    for word in words:
        if word.startswith("--") and word[2:] in counts:
            count = next(words, "")
            counts[word[2:]] = int(count) if count.isdigit() else 0
        else:
            paths.append(word)
    if len(paths) > (1 if file else 0) or any(path.startswith("-") for path in paths) or 0 in counts.values():
        usage = ([f"[{file}]"] if file else []) + [f"[--{name} N]" for name in counts]
        print(f"usage: gf run {sys.argv[0]}", *usage, file=sys.stderr)
        sys.exit(2)
    return paths[0] if paths else None, counts
