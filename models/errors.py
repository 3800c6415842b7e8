"""What can go wrong that trying again would not cure."""


class ModelError(Exception):
    """`detail` names the cause and the cure; `code` is stable."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
