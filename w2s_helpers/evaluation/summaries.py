from .compare import labels  # noqa: F401  # FORWARD


def wide(*arguments, **options):  # type: ignore  # FORWARD: use tables.wide
    from .. import tables  # FORWARD

    return tables.wide(*arguments, **options)  # FORWARD


def with_star_scores(scores):  # type: ignore  # FORWARD: tables.wide does it
    return scores  # FORWARD
