-- A database as the first release writes it. Every later release must open it, so never edit it.
PRAGMA application_id = 1885957748;
PRAGMA user_version = 1;
CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE brands (id INTEGER PRIMARY KEY);
CREATE TABLE names (folded TEXT PRIMARY KEY, name TEXT NOT NULL, brand INTEGER NOT NULL REFERENCES
    brands ON DELETE CASCADE, is_alias INTEGER NOT NULL);
CREATE INDEX names_by_brand ON names (brand);
CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, simulated INTEGER NOT NULL, due REAL NOT
    NULL, at TEXT, every TEXT, steps TEXT NOT NULL, person TEXT NOT NULL, fired TEXT NOT NULL);
CREATE TABLE rules (simulated INTEGER NOT NULL, name TEXT NOT NULL, condition TEXT NOT NULL, armed
    INTEGER NOT NULL, fired REAL, PRIMARY KEY (simulated, name)) WITHOUT ROWID;
CREATE TABLE log (id INTEGER PRIMARY KEY, simulated INTEGER NOT NULL, time REAL NOT NULL, source
    TEXT NOT NULL, person_id TEXT NOT NULL, person TEXT NOT NULL, router TEXT NOT NULL, message TEXT
    NOT NULL, command TEXT NOT NULL, device TEXT NOT NULL, status TEXT NOT NULL, answer TEXT NOT
    NULL, only_reads INTEGER NOT NULL);
CREATE TABLE measures (id INTEGER PRIMARY KEY, simulated INTEGER NOT NULL, device TEXT NOT NULL,
    name TEXT NOT NULL, unit TEXT NOT NULL, first INTEGER NOT NULL, UNIQUE (simulated, device, name,
    unit));
CREATE TABLE readings (width INTEGER, slot INTEGER, measure INTEGER, count INTEGER NOT NULL, total
    REAL NOT NULL, low REAL NOT NULL, high REAL NOT NULL, PRIMARY KEY (width, slot, measure))
    WITHOUT ROWID;

INSERT INTO settings VALUES ('paused', 1), ('stop_generation', 12345);
INSERT INTO brands VALUES (1);
INSERT INTO names VALUES ('ntt', 'NTT', 1, 0), ('日本電信電話', '日本電信電話', 1, 1);
INSERT INTO jobs VALUES (4, 0, 1767614400.0, '07:00', 'day',
    '[{"command": "led on", "args": {"device": "lamp", "for": 20}, "beside": false},
      {"command": "led on", "args": {"device": "grow"}, "beside": true}]',
    '{"source": "discord", "id": "1", "name": "kei", "roles": ["77"], "owner": false,
      "place": "555"}',
    '["2026-01-04"]');
UPDATE sqlite_sequence SET seq = 9;
INSERT INTO rules VALUES (0, 'dry', 'soil < 30', 0, 1767600000.0);
INSERT INTO log VALUES (1, 0, 1767600000.0, 'discord', '1', 'kei', 'phrases', 'lamp on',
    'led on lamp', 'lamp', 'done', 'lamp is on.', 0);
INSERT INTO measures VALUES (1, 0, 'soil', 'moisture', '%', 1767600000);
INSERT INTO readings VALUES (1, 1767600000, 1, 2, 82.0, 40.0, 42.0);
