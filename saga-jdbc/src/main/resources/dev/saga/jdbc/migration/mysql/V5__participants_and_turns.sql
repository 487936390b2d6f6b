-- A foreign key waits for open transactions on sagas, and the writes of running nodes wait behind it.
SET SESSION lock_wait_timeout = 1;
-- What the nodes share of each participant, and an operator's pause. Times are in UTC.
CREATE TABLE IF NOT EXISTS saga_participants (
    participant VARCHAR(100) PRIMARY KEY,
    paused      BOOLEAN NOT NULL,
    decided_at  DATETIME(3),
    actor       TEXT NOT NULL,
    reason      TEXT NOT NULL,
    version     BIGINT NOT NULL,
    state       LONGTEXT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;
-- The sagas that each participant holds. They are served by rising place.
CREATE TABLE IF NOT EXISTS saga_holds (
    saga_key    VARCHAR(255) NOT NULL,
    participant VARCHAR(100) NOT NULL,
    saga_id     CHAR(36) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    saga_name   VARCHAR(255) NOT NULL,
    place       BIGINT NOT NULL,
    trial_place BIGINT NOT NULL,
    held_since  DATETIME(3) NOT NULL,
    PRIMARY KEY (saga_key, participant),
    INDEX saga_holds_place (participant, place),
    INDEX saga_holds_trial_place (participant, trial_place),
    FOREIGN KEY (saga_key) REFERENCES sagas (idempotency_key) ON DELETE CASCADE
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;
-- Exclusive sagas that have not ended. The one that has the turn takes the place -1, and copies queue to held_queue.
-- That column is unique and not the place, since InnoDB would check a place by locking its uncommitted neighbour.
CREATE TABLE IF NOT EXISTS saga_turns (
    saga_key   VARCHAR(255) PRIMARY KEY,
    queue      CHAR(36) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    place      BIGINT NOT NULL AUTO_INCREMENT,
    saga_id    CHAR(36) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    held_queue CHAR(36) CHARACTER SET ascii COLLATE ascii_bin,
    UNIQUE INDEX saga_turns_held_queue (held_queue),
    INDEX saga_turns_place (queue, place),
    INDEX saga_turns_counter (place),
    FOREIGN KEY (saga_key) REFERENCES sagas (idempotency_key) ON DELETE CASCADE
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin;
SET SESSION lock_wait_timeout = DEFAULT;
