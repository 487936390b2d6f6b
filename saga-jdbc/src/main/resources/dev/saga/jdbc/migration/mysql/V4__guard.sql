-- The keys that the guard has seen, written in the transactions of the work that it guards.
CREATE TABLE IF NOT EXISTS saga_guard_keys (
    guard_key   VARCHAR(255) PRIMARY KEY,
    stored_at   DATETIME(3) NOT NULL,
    fingerprint VARCHAR(64),
    status      VARCHAR(16) NOT NULL,
    result      LONGTEXT,
    INDEX saga_guard_keys_age (stored_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;
-- A rejection must outlive its transaction, which rolls back and until then holds the key above.
CREATE TABLE IF NOT EXISTS saga_guard_rejections (
    guard_key   VARCHAR(255) PRIMARY KEY,
    stored_at   DATETIME(3) NOT NULL,
    fingerprint VARCHAR(64),
    code        LONGTEXT,
    message     LONGTEXT NOT NULL,
    INDEX saga_guard_rejections_age (stored_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;
