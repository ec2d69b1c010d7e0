import asyncio
import inspect

import pytest

from sayso import AsyncSayso, Closed, VersionConflict


def test_the_async_classes_have_the_same_calls(tmp_path):
    async def pairs():
        async with AsyncSayso(tmp_path / "host.db") as sayso:
            session = await sayso.sessions.create()
            twins = (
                sayso,
                sayso.sessions,
                sayso.subjects,
                session,
                session.feedback,
                session.sharing,
            )
            return [(twin, twin._sync) for twin in twins]

    def public(holder):
        return {name: getattr(holder, name) for name in dir(holder) if not name.startswith("_")}

    for twin, original in asyncio.run(pairs()):
        assert public(twin).keys() == public(original).keys()
        for name, call in public(original).items():
            if callable(call):
                parameters = inspect.signature(getattr(twin, name)).parameters
                assert parameters == inspect.signature(call).parameters, name


def test_the_main_job_with_await(database, receiver):
    async def main():
        heard = asyncio.Queue()
        async with AsyncSayso(database, endpoint=receiver.url) as sayso:
            sayso.subscribe(heard.put)
            session = await sayso.sessions.create("s1")
            await session.add_message("user", "Capital of Australia?")
            reply = await session.add_message("assistant", "Sydney.")
            puts = [session.feedback.put(reply.id, "negative") for _ in range(5)]
            outcomes = await asyncio.gather(*puts, return_exceptions=True)
            assert sum(isinstance(outcome, VersionConflict) for outcome in outcomes) == 4
            assert (await heard.get()).type == "feedback/message-put"
            assert len(await (await session.fork("s2")).messages()) == 2
            assert [each.id async for each in sayso.sessions.list()] == ["s1", "s2"]
            assert len(await sayso.sessions.list()) == 2
            assert await sayso.flush(10)
        with pytest.raises(Closed):
            await session.events()

    asyncio.run(main())
    assert receiver.seqs() == [0, 1, 2]
