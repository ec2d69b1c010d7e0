"""How much a page of the queue, of the sessions or of the feed may hold."""

from sayso.errors import InvalidInput

MAX_PAGE = 1000


def check_limit(limit: object) -> None:
    if type(limit) is not int or not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"A page holds 1 to {MAX_PAGE} items.")
