-- Distributes the tables of PostgreSQL's scripts V1 to V5, with any rows that they have.
-- Run it on the coordinator in one transaction, with the sagas' schema as the search path.

-- Citus can create tables, their foreign keys and functions in one transaction only over one connection to each worker.
SET LOCAL citus.multi_shard_modify_mode = 'sequential';
-- It must not take charge of the new tables before it is told how.
SET LOCAL citus.use_citus_managed_tables = off;
-- It cannot lock the rows of a shard that has copies.
SET LOCAL citus.shard_replication_factor = 1;
-- Each poll asks every shard, and a batch costs least when many of its rows share one. So unless citus.shard_count has
-- been set, there are 12 for every 4 workers.
SELECT set_config(name, (12 * greatest(1, ceil((SELECT count(*) FROM citus_get_active_worker_nodes()) / 4.0)))::text, true)
FROM pg_settings WHERE name = 'citus.shard_count' AND source = 'default';

ALTER TABLE saga_labels DROP CONSTRAINT saga_labels_saga_key_fkey;
ALTER TABLE saga_messages DROP CONSTRAINT saga_messages_saga_key_fkey;
ALTER TABLE saga_holds DROP CONSTRAINT saga_holds_saga_key_fkey;
ALTER TABLE saga_turns DROP CONSTRAINT saga_turns_saga_key_fkey;

-- A unique key must include the distribution column. The rebalancer needs a primary key to move a shard that is in use.
ALTER TABLE sagas DROP CONSTRAINT sagas_pkey;
ALTER TABLE sagas DROP CONSTRAINT sagas_idempotency_key_key;
ALTER TABLE sagas ADD PRIMARY KEY (idempotency_key);
CREATE INDEX sagas_id ON sagas (id);

-- The sagas of one queue are on many shards, so the unique key that lets only one have the turn gets a table of its own.
DROP INDEX saga_turns_held_queue;
CREATE TABLE saga_turn_holders (
    queue    varchar(36) COLLATE "C" PRIMARY KEY,
    saga_key varchar(255) COLLATE "C" NOT NULL,
    saga_id  uuid NOT NULL
);
INSERT INTO saga_turn_holders SELECT held_queue, saga_key, saga_id FROM saga_turns WHERE held_queue IS NOT NULL;

SELECT create_distributed_table('sagas', 'idempotency_key', colocate_with => 'none');
SELECT create_distributed_table(side, 'saga_key', colocate_with => 'sagas')
FROM unnest(ARRAY['saga_labels', 'saga_messages', 'saga_holds', 'saga_turns']::regclass[]) side;
SELECT create_distributed_table('saga_turn_holders', 'queue', colocate_with => 'sagas');

-- The coordinator still has the rows that it has copied to the shards.
SELECT truncate_local_data_after_distributing_table(copied)
FROM unnest(ARRAY['sagas', 'saga_labels', 'saga_messages', 'saga_holds', 'saga_turns', 'saga_turn_holders']::regclass[]) copied;

ALTER TABLE saga_labels ADD CONSTRAINT saga_labels_saga_key_fkey FOREIGN KEY (saga_key) REFERENCES sagas ON DELETE CASCADE;
ALTER TABLE saga_messages ADD CONSTRAINT saga_messages_saga_key_fkey FOREIGN KEY (saga_key) REFERENCES sagas ON DELETE CASCADE;
ALTER TABLE saga_holds ADD CONSTRAINT saga_holds_saga_key_fkey FOREIGN KEY (saga_key) REFERENCES sagas ON DELETE CASCADE;
ALTER TABLE saga_turns ADD CONSTRAINT saga_turns_saga_key_fkey FOREIGN KEY (saga_key) REFERENCES sagas ON DELETE CASCADE;

-- Always empty. Citus commits one worker and the coordinator's plain tables one after the other, unless the
-- transaction has also written to a table such as this.
CREATE TABLE saga_two_phase (unused boolean);
SELECT citus_add_local_table_to_metadata('saga_two_phase');

-- Runs statements in one transaction. Outside a transaction Citus calls this on the worker that has the key "route",
-- so a batch costs that worker one round trip and one commit. A row that is on another worker is still reached.
-- A statement is a template for format() and its arguments. It leaves its "mark" if it meets a row, or with "lists"
-- the values that it returns. It is left out unless the mark that it "needs" has been left. The answer is the marks.
CREATE FUNCTION saga_run(route varchar, table_wait text, row_wait text, statements json) RETURNS text[]
LANGUAGE plpgsql SET search_path FROM CURRENT SET citus.function_opens_transaction_block = on AS $$
DECLARE
    statement record;
    met int;
    listed text;
    marks text[] := '{}';
BEGIN
    IF table_wait IS NOT NULL THEN
        -- The table is waited for first, and for longer, so that a lock on it counts as an outage.
        PERFORM set_config('lock_timeout', table_wait, true);
        DELETE FROM sagas WHERE false;
        SET LOCAL citus.propagate_set_commands = 'local';
        EXECUTE format('SET LOCAL lock_timeout = %L', coalesce(row_wait, table_wait));
    END IF;
    FOR statement IN
        SELECT * FROM json_to_recordset(statements) AS (template text, args text[], needs text, mark text, lists boolean)
    LOOP
        CONTINUE WHEN statement.needs IS NOT NULL AND statement.needs <> ALL (marks);
        IF statement.lists THEN
            FOR listed IN EXECUTE format(statement.template, VARIADIC statement.args) LOOP
                marks := array_append(marks, listed);
            END LOOP;
        ELSE
            EXECUTE format(statement.template, VARIADIC statement.args);
            GET DIAGNOSTICS met = ROW_COUNT;
            IF met > 0 AND statement.mark IS NOT NULL THEN
                marks := array_append(marks, statement.mark);
            END IF;
        END IF;
    END LOOP;
    RETURN marks;
END
$$;
SELECT create_distributed_function('saga_run(varchar, text, text, json)', 'route', colocate_with => 'sagas');
