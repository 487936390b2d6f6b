-- The keys that the guard has seen, written in the transactions of the work that it guards.
CREATE TABLE IF NOT EXISTS saga_guard_keys (
    guard_key   VARCHAR_CASESENSITIVE(255) PRIMARY KEY,
    stored_at   TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    fingerprint VARCHAR(64),
    status      VARCHAR(16) NOT NULL,
    result      VARCHAR
);
CREATE INDEX IF NOT EXISTS saga_guard_keys_age ON saga_guard_keys (stored_at);
-- A rejection must outlive its transaction, which rolls back and until then holds the key above.
CREATE TABLE IF NOT EXISTS saga_guard_rejections (
    guard_key   VARCHAR_CASESENSITIVE(255) PRIMARY KEY,
    stored_at   TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    fingerprint VARCHAR(64),
    code        VARCHAR,
    message     VARCHAR NOT NULL
);
CREATE INDEX IF NOT EXISTS saga_guard_rejections_age ON saga_guard_rejections (stored_at);
