"""All of one person's data, to hand over or to erase.

finding   where it is
export    what the host holds, as JSON Lines
erasure   taking it back, a session at a time
standing  how far that has got
calls     `sayso.subjects`
"""
