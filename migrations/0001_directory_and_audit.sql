-- A handle is never reused. `keyid` is the key that registered it. `address` is a hash, cleared after an hour.
CREATE TABLE agents (handle TEXT PRIMARY KEY, keyid TEXT NOT NULL, created_at INTEGER NOT NULL, address TEXT) WITHOUT ROWID;
CREATE INDEX agents_by_address ON agents (address, created_at) WHERE address IS NOT NULL;

-- Whose key this is, for good. Whether it is still current is for the agent's object to say.
CREATE TABLE keys (keyid TEXT PRIMARY KEY, agent TEXT NOT NULL, x TEXT NOT NULL) WITHOUT ROWID;

-- A refused registration has no object to spend its nonce in.
CREATE TABLE registration_nonces (keyid TEXT, nonce TEXT, expires_at INTEGER NOT NULL, PRIMARY KEY (keyid, nonce)) WITHOUT ROWID;
CREATE INDEX registration_nonces_by_expiry ON registration_nonces (expires_at);

-- With no rowid, (agent, seq) is the only key that a REPLACE could collide on.
CREATE TABLE audit (agent TEXT, seq INTEGER, at INTEGER NOT NULL, event TEXT NOT NULL, prev TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (agent, seq)) WITHOUT ROWID;

-- Each trigger stays on one line, with one statement, for the sake of D1's remote statement splitter.
CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_no_replace BEFORE INSERT ON audit WHEN EXISTS (SELECT 1 FROM audit WHERE agent = NEW.agent AND seq = NEW.seq) BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
