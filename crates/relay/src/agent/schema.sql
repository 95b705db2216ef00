-- One row: the `Record`, as JSON.
CREATE TABLE IF NOT EXISTS record (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);

-- Kept until the signature that spent them is too old to be accepted anyway.
CREATE TABLE IF NOT EXISTS nonces (nonce TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) WITHOUT ROWID;

-- `fingerprint` tells a retry from another message under the same idempotency key.
CREATE TABLE IF NOT EXISTS sent (id TEXT PRIMARY KEY, recipient TEXT NOT NULL, fingerprint TEXT NOT NULL) WITHOUT ROWID;

-- Never deleted, so that no message enters the inbox twice. `state` is a `State`, as JSON.
CREATE TABLE IF NOT EXISTS received (id TEXT PRIMARY KEY, sender TEXT NOT NULL, state TEXT NOT NULL) WITHOUT ROWID;

-- The peer's own words, which no agent reads. `seq`, here and below, is that of the audit row that made the row.
CREATE TABLE IF NOT EXISTS originals (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, sender TEXT NOT NULL, received_at INTEGER NOT NULL, text TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS inbox (seq INTEGER PRIMARY KEY, envelope TEXT NOT NULL);

-- Everything that has yet to happen outside this object.
CREATE TABLE IF NOT EXISTS outbox (
    lane TEXT, seq INTEGER, due_at INTEGER NOT NULL, failures INTEGER NOT NULL DEFAULT 0, payload TEXT NOT NULL,
    PRIMARY KEY (lane, seq)
) WITHOUT ROWID;
