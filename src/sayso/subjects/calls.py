"""`sayso.subjects`."""

import json
from collections.abc import Iterator

from sayso.host import Host
from sayso.log.raters import check_name
from sayso.subjects.erasure import Eraser
from sayso.subjects.export import documents
from sayso.subjects.standing import Erasure, standing

# JSON allows these as they are, but many readers of lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Subjects:
    """A person owns the sessions whose `subject` is their name, and the feedback whose `rater` is.

    Names are compared exactly.
    """

    def __init__(self, host: Host) -> None:
        self._host = host

    def export(self, name: str) -> Iterator[str]:
        """All that the host holds of this person, as JSON Lines, read as you iterate.

        Each string is a whole line. None is redacted, and none holds another rater's feedback.
        Writes nothing and sends nothing.
        """
        self._host.gate.check_open()
        return (
            json.dumps(document, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"
            for document in documents(self._host, check_name(name, "The subject"))
        )

    def erase(self, name: str) -> Erasure:
        """Revoke and delete this person's sessions, and take back their feedback in all others.

        Sessions that were deleted or pruned count too. Each destination that got any of it is asked
        to erase it, without waiting for the network. Call it again to finish an erasure that was
        cut short, or to see what still waits.
        """
        return Eraser(self._host, check_name(name, "The subject")).run()


def brought_up_to_date(subjects: Subjects, name: str, erasure: Erasure) -> Erasure:
    """After a flush. Unlike erasing again, this repeats no request that was rejected."""
    subjects._host.janitor.scrub()
    return standing(subjects._host, name, erasure.sessions, erasure.feedback)
