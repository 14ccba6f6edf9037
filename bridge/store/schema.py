"""The database's layout, as the steps that lead to it.

`PRAGMA user_version` counts the steps that a file has taken. A released step is never edited: a
change is a new step, with a test that opens a file of the version before.
"""

APPLICATION_ID = 0x70696E74  # "pint"

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

    CREATE TABLE brands (id INTEGER PRIMARY KEY);
    -- Brands' own names and their aliases share a table, so one key keeps them all unique.
    CREATE TABLE names (
        folded TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        brand INTEGER NOT NULL REFERENCES brands ON DELETE CASCADE,
        is_alias INTEGER NOT NULL
    );
    CREATE INDEX names_by_brand ON names (brand);
    """,
)
