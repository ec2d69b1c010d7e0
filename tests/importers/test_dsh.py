from itertools import permutations

import pytest

from tests.support.transcripts import dsh, dsh_rating, dsh_said

TURN = [dsh_said("user", "Q"), dsh_said("assistant", "A"), dsh_rating("A")]
SEED_END = {"type": "session/end-seed", "data": {"inherited": True}}


def test_context_is_not_the_users_and_other_events_keep_their_type(load):
    title = {"type": "session/title", "data": {"title": "T"}}
    run = load(dsh(dsh_said("user", "It is noon", source="time-context"), title, *TURN))
    assert run.said == [("system", "It is noon"), ("user", "Q"), ("assistant", "A")]
    assert (run.session.title, run.session.events()[1].type) == ("T", "session/title")


def test_a_developer_message_is_a_system_message(load):
    assert load(dsh(dsh_said("developer", "Be brief."), *TURN)).said[0] == ("system", "Be brief.")


def test_a_fork_inherits_up_to_its_own_marker_with_feedback_not_counted(load):
    resumed = {"type": "session/end-seed", "data": {}}
    session = load(dsh(*TURN, SEED_END, *TURN, SEED_END, resumed, parentSession="p")).session
    assert (session.parent_id, session.seed_length) == ("p", 5)


def test_a_summary_of_a_summary_hides_all_that_stood_between_its_ends(load):
    first = dsh_said("user", "S1", source="compact", replaces=(0, 1))
    second = dsh_said("user", "S2", source="compact", replaces=(5, 3))
    log = dsh(*TURN, dsh_said("user", "Q2"), dsh_said("assistant", "A2"), first, second)
    assert load(log[:-1]).texts == [["S1", "Q2", "A2"]]
    assert load(log).texts == [["S2", "A2"]]


def test_a_fork_does_not_share_what_its_imported_parent_revoked(store, sayso, receiver):
    store(dsh(dsh_said("user", "revoked words"), *TURN), "parent").session.sharing.revoke()
    own = dsh_said("assistant", "its own words")
    log = dsh(dsh_said("user", "revoked words"), *TURN, SEED_END, own, id="f", parentSession="ds")
    store(log).session.feedback.put("its own words", "positive")
    assert sayso.flush()
    arrived = str([record.data for record in receiver.records])
    assert "its own words" in arrived
    assert "revoked words" not in arrived


def fork(name, parent, turn=TURN):
    return dsh(*turn, SEED_END, dsh_said("assistant", name), id=name, parentSession=parent)


def test_a_revocation_names_shared_forks_in_whatever_order_they_were_imported(store, sayso):
    for number, order in enumerate(permutations(["ds", "child", "grandchild"])):
        # New words each time, since what was revoked is known again in a later import.
        turn = [dsh_said("user", f"Q{number}"), dsh_said("assistant", f"A{number}")]
        family = {
            "ds": dsh(*turn),
            "child": fork("child", "ds", turn),
            "grandchild": fork("grandchild", "child", turn),
        }
        sessions = {name: store(family[name], name).session for name in order}
        sessions["grandchild"].feedback.put(f"A{number}", "positive")
        assert sessions["ds"].sharing.revoke().shared_forks == ("grandchild",), order
        for name in order:
            sayso.sessions.delete(name)


def test_a_revocation_reaches_a_later_fork_once_the_one_between_is_imported(store, sayso, receiver):
    store(dsh(*TURN), "ds").session.sharing.revoke()
    grandchild = store(fork("grandchild", "child"), "grandchild").session
    store(fork("child", "ds"), "child")
    grandchild.feedback.put("grandchild", "positive")
    assert sayso.flush()
    assert [r.data["id"] for r in receiver.records if "parts" in r.data] == ["grandchild"]


@pytest.mark.parametrize("parents", [{"a": "a"}, {"a": "b", "b": "a"}])
def test_files_that_name_each_other_as_parent_can_be_revoked(store, parents):
    for session in [store(fork(*link), link[0]).session for link in parents.items()]:
        assert session.sharing.revoke().shared_forks == ()
