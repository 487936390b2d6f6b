package dev.saga.jdbc.internal.catalog;

import dev.saga.SagaStatus;
import dev.saga.internal.store.SagaRow;
import dev.saga.jdbc.internal.JdbcSagaStore;
import dev.saga.jdbc.internal.JdbcSettings;
import dev.saga.jdbc.internal.StoreParts;
import dev.saga.jdbc.internal.sql.SagaTable;
import dev.saga.jdbc.internal.sql.Session;
import dev.saga.jdbc.testing.Database;
import dev.saga.jdbc.testing.TestDatabase;
import dev.saga.jdbc.testing.TestStores;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** A store whose rows a test writes directly, with any status and any times. */
final class FilledTable implements AutoCloseable {
    static final List<SagaStatus> STATUSES = List.of(SagaStatus.values());

    final Database database;
    final JdbcSagaStore store;

    private final JdbcSettings settings;

    FilledTable(TestDatabase kind) {
        settings = kind.settings();
        database = kind.create();
        store = anotherNode();
    }

    JdbcSagaStore anotherNode() {
        return TestStores.open(database.pool(3), null, settings);
    }

    /** The time is when it ended, or when it is due. */
    static SagaRow row(int number, String name, SagaStatus status, long startedAt, long time) {
        String id = new UUID(startedAt << 16 | 0x7000 | (number & 0xFFF), Long.MIN_VALUE | number).toString();
        boolean ended = status.isEnded();
        return new SagaRow(
                id,
                name,
                "key-" + number,
                null,
                status,
                "[]",
                null,
                "{\"n\":" + number + "}",
                "{}",
                0,
                0,
                ended ? 0 : time,
                startedAt,
                ended ? time : 0);
    }

    void add(List<SagaRow> rows) {
        List<Object> args = new ArrayList<>();
        for (SagaRow row : rows) {
            Collections.addAll(
                    args, UUID.fromString(row.id()), Instant.ofEpochMilli(row.startedAt()), row.name(), row.key());
            Collections.addAll(args, row.context(), SagaTable.time(row.dueAt()), SagaTable.time(row.endedAt()));
            Collections.addAll(
                    args, SagaTable.attention(row.status()), row.status().name());
        }
        String sql = "INSERT INTO " + StoreParts.of(store).table().name()
                + " (id, started_at, name, idempotency_key, context, due_at, ended_at, attention, status,"
                + " shape, state, claim, version) VALUES "
                + rows.stream()
                        .map(row -> "(" + Session.placeholders(9) + ", '[]', '{}', 0, 0)")
                        .collect(Collectors.joining(", "));
        StoreParts.of(store).sessions().slow(session -> session.update(sql, args));
    }

    List<String> ids() {
        String sql = "SELECT id FROM " + StoreParts.of(store).table().name() + " ORDER BY id";
        return StoreParts.of(store).sessions().slow(session -> session.query(sql, List.of(), row -> row.getString(1)));
    }

    @Override
    public void close() {
        store.close();
        database.close();
    }
}
