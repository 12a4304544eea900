"""newspaper."""


def newspaper() -> None:
    raise NotImplementedError
