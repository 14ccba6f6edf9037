-- A dump of the database that `pintalk sim` 0.1.0 wrote for the set-up in test_upgrade.py. Never edit it.
PRAGMA application_id = 1885957748;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE brands (id INTEGER PRIMARY KEY);
INSERT INTO "brands" VALUES(1);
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
INSERT INTO "jobs" VALUES(1,1,1798718400.0,'07:00','day','[{"command": "relay on", "args": {"device": "pump", "for": 300}, "beside": false}]','{"source": "terminal", "id": "terminal", "name": "terminal", "roles": [], "owner": true, "place": "terminal"}','[]');
INSERT INTO "jobs" VALUES(2,1,1798720200.0,'07:30','weekday','[{"command": "relay off", "args": {"device": "pump"}, "beside": false}]','{"source": "terminal", "id": "terminal", "name": "terminal", "roles": [], "owner": true, "place": "terminal"}','[]');
INSERT INTO "jobs" VALUES(3,1,1799067600.0,'08:00','mon','[{"command": "servo move", "args": {"device": "door", "position": "open"}, "beside": false}]','{"source": "terminal", "id": "terminal", "name": "terminal", "roles": [], "owner": true, "place": "terminal"}','[]');
INSERT INTO "jobs" VALUES(4,1,1.82463329151064372057e+09,NULL,NULL,'[{"command": "led on", "args": {"device": "lamp"}, "beside": false}]','{"source": "terminal", "id": "terminal", "name": "terminal", "roles": [], "owner": true, "place": "terminal"}','[]');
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
INSERT INTO "log" VALUES(1,1,1.79871328797246456143e+09,'terminal','terminal','terminal','exact','addbrand NTT 日本電信電話','addbrand NTT alias=日本電信電話','','done','Added the brand NTT (also 日本電信電話).',0);
INSERT INTO "log" VALUES(2,1,1.79871328797457456587e+09,'terminal','terminal','terminal','exact','relay on pump for=5m at=07:00 every=day','relay on pump for=5m at=07:00 every=day','pump','scheduled','Job 1 runs every day at 07:00, next on Thu 2026-12-31 07:00 EST.',0);
INSERT INTO "log" VALUES(3,1,1.79871328797702503205e+09,'terminal','terminal','terminal','exact','relay off pump at=07:30 every=weekday','relay off pump at=07:30 every=weekday','pump','scheduled','Job 2 runs every weekday at 07:30, next on Thu 2026-12-31 07:30 EST.',0);
INSERT INTO "log" VALUES(4,1,1.79871328807084202763e+09,'terminal','terminal','terminal','exact','servo move door open at=08:00 every=mon','servo move door at=08:00 every=mon position=open','door','scheduled','Job 3 runs every Monday at 08:00, next on Mon 2027-01-04 08:00 EST.',0);
INSERT INTO "log" VALUES(5,1,1.79871328896695709229e+09,'rule','dry','dry','rule','soil < 30','relay on pump for=20s','pump','done','pump is on. It goes off in 20s.',0);
INSERT INTO "log" VALUES(6,1,1.79871329150998115545e+09,'terminal','terminal','terminal','exact','stop','stop','','done','Everything is off. Servos stay where they are. Rules and repeating jobs are paused by a stop. Type resume to let them run.',0);
INSERT INTO "log" VALUES(7,1,1.79871329151165795321e+09,'terminal','terminal','terminal','exact','led on lamp after=300d','led on lamp after=300d','lamp','scheduled','Job 4 runs on Wed 2027-10-27 06:34:51 EDT.',0);
INSERT INTO "log" VALUES(8,1,1.79871329151217484478e+09,'terminal','terminal','terminal','exact','status','status','','done','lamp is off. pump is off. The position of door is unknown: it has not been moved since its board started. …',1);
CREATE TABLE measures (
        id INTEGER PRIMARY KEY,
        simulated INTEGER NOT NULL,
        device TEXT NOT NULL,
        name TEXT NOT NULL,
        unit TEXT NOT NULL,
        first INTEGER NOT NULL,
        UNIQUE (simulated, device, name, unit)
    );
INSERT INTO "measures" VALUES(1,1,'soil','moisture','%',1798713287);
CREATE TABLE names (
        folded TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        brand INTEGER NOT NULL REFERENCES brands ON DELETE CASCADE,
        is_alias INTEGER NOT NULL
    );
INSERT INTO "names" VALUES('ntt','NTT',1,0);
INSERT INTO "names" VALUES('日本電信電話','日本電信電話',1,1);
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
INSERT INTO "readings" VALUES(1,1798713287,1,1,50.0,50.0,50.0);
INSERT INTO "readings" VALUES(1,1798713288,1,1,10.0,10.0,10.0);
INSERT INTO "readings" VALUES(1,1798713289,1,1,10.0,10.0,10.0);
INSERT INTO "readings" VALUES(1,1798713290,1,1,10.0,10.0,10.0);
INSERT INTO "readings" VALUES(60,29978554,1,4,80.0,10.0,50.0);
INSERT INTO "readings" VALUES(600,2997855,1,4,80.0,10.0,50.0);
INSERT INTO "readings" VALUES(3600,499642,1,4,80.0,10.0,50.0);
INSERT INTO "readings" VALUES(86400,20818,1,4,80.0,10.0,50.0);
CREATE TABLE rules (
        simulated INTEGER NOT NULL,
        name TEXT NOT NULL,
        condition TEXT NOT NULL,
        armed INTEGER NOT NULL,
        fired REAL,
        PRIMARY KEY (simulated, name)
    ) WITHOUT ROWID;
INSERT INTO "rules" VALUES(1,'dry','soil < 30',0,1.79871328896520233158e+09);
CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO "settings" VALUES('paused_simulation',1);
INSERT INTO "settings" VALUES('stop_generation',351013);
CREATE INDEX names_by_brand ON names (brand);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',4);
COMMIT;
