class ProblemError(Exception):
    """A request that cannot be served. `detail` names the cause and the cure."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
