"""Pure conversions between other programs' messages and Sayso's."""

from sayso.formats.items import read_item
from sayso.formats.request import to_openai
from sayso.formats.summaries import split_summaries

__all__ = ["read_item", "split_summaries", "to_openai"]
