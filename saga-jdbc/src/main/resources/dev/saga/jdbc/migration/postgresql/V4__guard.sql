-- The keys that the guard has seen, written in the transactions of the work that it guards.
CREATE TABLE IF NOT EXISTS saga_guard_keys (
    guard_key   varchar(255) COLLATE "C" PRIMARY KEY,
    stored_at   timestamptz NOT NULL,
    fingerprint varchar(64),
    status      varchar(16) NOT NULL,
    result      text
);
CREATE INDEX IF NOT EXISTS saga_guard_keys_age ON saga_guard_keys (stored_at);
-- A rejection must outlive its transaction, which rolls back and until then holds the key above.
CREATE TABLE IF NOT EXISTS saga_guard_rejections (
    guard_key   varchar(255) COLLATE "C" PRIMARY KEY,
    stored_at   timestamptz NOT NULL,
    fingerprint varchar(64),
    code        text,
    message     text NOT NULL
);
CREATE INDEX IF NOT EXISTS saga_guard_rejections_age ON saga_guard_rejections (stored_at);
