"""Every public name, with its parameters and fields."""

import dataclasses
import inspect
from importlib import import_module
from pathlib import Path

from sayso import Sayso
from sayso.delivery.status import WaitingGrant
from sayso.inbox import Inbox
from sayso.outbound.preview import PreviewRecord
from tests.support.snapshots import assert_matches

INTEGRATIONS = ("gradio", "langchain", "openai_agents", "otel", "pydantic_ai", "streamlit")
ONLY_RETURNED = ("Session", "AsyncSession", "Preview", "Export")  # their constructors are private
MODULES = [
    "sayso",
    "sayso.importers",
    "sayso.inbox",
    "sayso.server",
    "sayso.terminal",
    *(f"sayso.integrations.{name}" for name in INTEGRATIONS),
]


def signature(call):
    """Without annotations, which each release of Python prints in its own way."""

    def plain(parameter):
        is_simple = isinstance(parameter.default, str | int | float | tuple | None)
        keep = is_simple or parameter.default is parameter.empty
        default = parameter.default if keep else ...
        return parameter.replace(annotation=parameter.empty, default=default)

    return str(inspect.Signature(list(map(plain, inspect.signature(call).parameters.values()))))


def members(name, holder):
    cls = holder if isinstance(holder, type) else type(holder)
    ours = (base for base in cls.__mro__ if base.__module__.startswith("sayso"))
    found = {member for base in ours for member in vars(base)} | set(vars(holder))
    if dataclasses.is_dataclass(cls):
        found |= {field.name for field in dataclasses.fields(cls)}
    for member in sorted(member for member in found if not member.startswith("_")):
        value = getattr(holder, member, None)
        detail = signature(value) if inspect.isfunction(value) or inspect.ismethod(value) else ""
        yield f"{name}.{member}{f' = {value}' if member == 'code' else detail}"


def describe(name, value):
    has_own_call = inspect.isfunction(getattr(value, "__init__", None))
    has_own_call &= name.rpartition(".")[2] not in ONLY_RETURNED
    yield name + (signature(value) if inspect.isfunction(value) or has_own_call else "")
    if isinstance(value, type):
        yield from members(name, value)


def test_the_python_api_is_the_released_one(tmp_path):
    lines = []
    for module in map(import_module, MODULES):
        for name in sorted(module.__all__):
            lines += describe(f"{module.__name__}.{name}", getattr(module, name))
    with Sayso(tmp_path / "host.db") as sayso, Inbox(tmp_path / "inbox.db") as inbox:
        session = sayso.sessions.create()
        reached = {
            "Sayso().sessions": sayso.sessions,
            "Sayso().subjects": sayso.subjects,
            "Session()": session,
            "Session().feedback": session.feedback,
            "Session().sharing": session.sharing,
            "Preview().records[]": PreviewRecord,
            "SharingStatus().waiting[]": WaitingGrant,
            "Inbox().keys": inbox.keys,
        }
        for name, holder in reached.items():
            lines += members(name, holder)
    assert_matches(Path(__file__).with_name("python_api.txt"), "\n".join(lines) + "\n")
