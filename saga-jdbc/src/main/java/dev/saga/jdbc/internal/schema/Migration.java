package dev.saga.jdbc.internal.schema;

import dev.saga.jdbc.internal.sql.Dialect;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The migrations in order, each with the columns that it adds. A schema that has those columns counts as having the
 * migration, whoever applied it.
 *
 * <p>A migration only adds, so that earlier releases keep working. From the second on, its script must be harmless to
 * run again: MySQL, MariaDB and H2 commit each statement, so a crash can leave it half applied.
 */
public enum Migration {
    SAGAS(
            1,
            "sagas",
            new Table(
                    "sagas",
                    "id",
                    "started_at",
                    "name",
                    "idempotency_key",
                    "fingerprint",
                    "shape",
                    "trace",
                    "context",
                    "claim",
                    "due_at",
                    "ended_at",
                    "declined_by",
                    "version",
                    "attention",
                    "status",
                    "state")),
    NODES(
            2,
            "nodes",
            new Table("saga_nodes", "node", "alive_until", "definitions"),
            new Table("saga_definitions", "application", "name", "context_fields", "dropped")),
    LABELS_AND_MESSAGES(
            3,
            "labels_and_messages",
            new Table("saga_labels", "saga_key", "label", "label_value", "saga_id"),
            new Table("saga_messages", "saga_key", "signal_name", "message_key")),
    GUARD(
            4,
            "guard",
            new Table("saga_guard_keys", "guard_key", "stored_at", "fingerprint", "status", "result"),
            new Table("saga_guard_rejections", "guard_key", "stored_at", "fingerprint", "code", "message")),
    PARTICIPANTS_AND_TURNS(
            5,
            "participants_and_turns",
            new Table(
                    "saga_participants", "participant", "paused", "decided_at", "actor", "reason", "version", "state"),
            new Table(
                    "saga_holds",
                    "saga_key",
                    "participant",
                    "saga_id",
                    "saga_name",
                    "place",
                    "trial_place",
                    "held_since"),
            new Table("saga_turns", "saga_key", "queue", "place", "saga_id", "held_queue"));

    private final int version;
    private final String description;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it immutable.
    private final List<Table> tables;

    Migration(int version, String description, Table... tables) {
        this.version = version;
        this.description = description;
        this.tables = List.of(tables);
    }

    /** As Flyway's history has it. */
    String version() {
        return Integer.toString(version);
    }

    List<Table> tables() {
        return tables;
    }

    /** The script's path in the jar. */
    String script(Dialect dialect) {
        return folder(dialect) + "/V" + version + "__" + description + ".sql";
    }

    static String folder(Dialect dialect) {
        return "dev/saga/jdbc/migration/" + dialect.vendor();
    }

    static boolean areAllIn(Collection<String> versions) {
        return Stream.of(values()).map(Migration::version).allMatch(versions::contains);
    }

    /** A table, and the columns that one migration gives it. */
    record Table(String name, List<String> columns) {
        Table(String name, String... columns) {
            this(name, List.of(columns));
        }
    }
}
