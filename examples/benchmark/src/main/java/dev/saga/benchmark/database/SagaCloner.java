package dev.saga.benchmark.database;

import java.util.stream.Collectors;

/**
 * Fills PostgreSQL's table quickly with copies of a row that the library wrote. The copies began 10 ms apart from half
 * a day before it, and have random keys and UUIDv7 ids of their start.
 */
public final class SagaCloner {

    private static final String SHIFT = "(10 * n - 43200000) * interval '1 millisecond'";

    /** 48 bits of time, the version, then the random rest of a version 4 UUID, whose variant is the same. */
    private static final String ID = """
            (lpad(to_hex((extract(epoch from started_at + %s) * 1000)::bigint), 12, '0')
                || '7' || substr(replace(gen_random_uuid()::text, '-', ''), 14))::uuid""".formatted(SHIFT);

    private final Database database;
    private final String insertCopies;

    /** Takes the table's only row as the original. */
    public SagaCloner(Database database) {
        this.database = database;
        database.jdbc().execute("create table original as select * from sagas");
        String values =
                database.jdbc().query("""
                        select column_name, data_type from information_schema.columns
                        where table_name = 'original' order by ordinal_position""", (column, n) -> valueOf(column.getString(1), column.getString(2))).stream()
                        .collect(Collectors.joining(", "));
        insertCopies = "insert into sagas select " + values + " from original, generate_series(1, ?) n";
    }

    private static String valueOf(String column, String type) {
        return switch (column) {
            case "id" -> ID;
            case "idempotency_key" -> "gen_random_uuid()::text";
            default -> type.startsWith("timestamp") ? column + " + " + SHIFT : column;
        };
    }

    /** Leaves exactly this many copies in the table, and nothing else. */
    public void fillTo(int size) {
        database.jdbc().execute("truncate sagas cascade");
        database.jdbc().update(insertCopies, size);
        database.jdbc().execute("vacuum (analyze) sagas");
    }

    /** Removes the sagas that nodes have added. */
    public void keepOnlyClones() {
        if (database.jdbc().update("delete from sagas where id >= (select id from original)") > 0) {
            database.jdbc().execute("vacuum sagas");
        }
    }

    /** Gives each copy this label, with the MD5 of a number from 1 up, which spreads as orders' ids do. */
    public void label(String name) {
        database.jdbc()
                .update(
                        "insert into saga_labels (saga_key, label, label_value, saga_id) select idempotency_key, ?, md5((row_number() over ())::text), id from sagas",
                        name);
        database.jdbc().execute("vacuum (analyze) saga_labels");
    }
}
