"""evaluating."""


def eval() -> None:
    raise NotImplementedError
