from hypothesis import given
from hypothesis import strategies as st

from sayso.ranges import Ranges

seqs = st.sets(st.integers(0, 30))


def members(ranges):
    assert ranges == Ranges(ranges), "its ranges touch, overlap or are out of order"
    return {seq for first, last in ranges for seq in range(first, last + 1)}


@given(seqs, seqs, st.integers(-1, 31), st.integers(-1, 31))
def test_ranges_behave_as_sets(one, other, first, last):
    ours, theirs = Ranges.of(one), Ranges.loads(Ranges.of(other).dumps())
    assert members(ours | theirs) == one | other
    assert members(ours - theirs) == one - other
    assert members(ours & theirs) == one & other
    assert members(ours.between(first, last)) == {seq for seq in one if first <= seq <= last}
    assert (ours.count, first in ours) == (len(one), first in one)
