"""The error that every reader raises for bad input."""


class InputError(Exception):
    """Input that cannot be read or is past a limit. The command line prints it and exits 2."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None, column: int | None = None) -> None:
        super().__init__(cause, file, line, column)
        self.cause = cause
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause
