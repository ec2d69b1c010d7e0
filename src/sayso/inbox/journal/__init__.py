"""The journal of erasures, which keeps a restored backup from bringing erased text back.

Each erasure adds an entry to a table, in its own transaction (`entries`). The table is copied to a
file (`file`), which no backup of the database holds. An entry that is in the file and not in the
table shows that the database was restored (`keeper`), and is carried out again (`replay`).
"""
