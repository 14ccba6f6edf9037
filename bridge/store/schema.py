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

    -- `simulated` keeps a simulation's rows apart from the hardware's when both use one folder.
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        simulated INTEGER NOT NULL,
        due REAL NOT NULL,
        at TEXT,
        every TEXT,
        steps TEXT NOT NULL,
        person TEXT NOT NULL,
        fired TEXT NOT NULL
    );
    CREATE TABLE rules (
        simulated INTEGER NOT NULL,
        name TEXT NOT NULL,
        condition TEXT NOT NULL,
        armed INTEGER NOT NULL,
        fired REAL,
        PRIMARY KEY (simulated, name)
    ) WITHOUT ROWID;

    CREATE TABLE log (
        id INTEGER PRIMARY KEY,
        simulated INTEGER NOT NULL,
        time REAL NOT NULL,
        source TEXT NOT NULL,
        person_id TEXT NOT NULL,
        person TEXT NOT NULL,
        router TEXT NOT NULL,
        message TEXT NOT NULL,
        command TEXT NOT NULL,
        device TEXT NOT NULL,
        status TEXT NOT NULL,
        answer TEXT NOT NULL,
        only_reads INTEGER NOT NULL
    );

    CREATE TABLE measures (
        id INTEGER PRIMARY KEY,
        simulated INTEGER NOT NULL,
        device TEXT NOT NULL,
        name TEXT NOT NULL,
        unit TEXT NOT NULL,
        first INTEGER NOT NULL,
        UNIQUE (simulated, device, name, unit)
    );
    -- A row sums up `width` seconds from `slot * width`. Time comes before the measure in the key,
    -- so that a batch touches a few pages however many sensors there are.
    CREATE TABLE readings (
        width INTEGER,
        slot INTEGER,
        measure INTEGER,
        count INTEGER NOT NULL,
        total REAL NOT NULL,
        low REAL NOT NULL,
        high REAL NOT NULL,
        PRIMARY KEY (width, slot, measure)
    ) WITHOUT ROWID;
    """,
    """
    -- All that a job has beyond the first release's columns, as JSON.
    ALTER TABLE jobs ADD COLUMN details TEXT NOT NULL DEFAULT '{}';

    -- Runs under way, owed switch-offs, rules from the chat and what rules remember, as JSON.
    CREATE TABLE records (
        simulated INTEGER NOT NULL,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (simulated, kind, key)
    ) WITHOUT ROWID;
    INSERT INTO records SELECT simulated, 'rule', name, json_object(
        'name', name, 'condition', condition, 'armed', armed, 'fired', fired
    ) FROM rules;
    DROP TABLE rules;

    ALTER TABLE log ADD COLUMN answer_en TEXT NOT NULL DEFAULT '';
    ALTER TABLE log ADD COLUMN answer_ja TEXT NOT NULL DEFAULT '';
    ALTER TABLE log RENAME COLUMN only_reads TO sort;
    CREATE INDEX log_by_sort ON log (simulated, sort);

    -- For how long a row's readings stood, and the sum of each one times its seconds.
    ALTER TABLE readings ADD COLUMN seconds REAL;
    ALTER TABLE readings ADD COLUMN area REAL;
    """,
)
