package dev.saga.jdbc.testing;

import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;

/** Finds the shards of a test's tables on Citus, and the workers that have them. */
public record CitusWorkers(Database database, JdbcTemplate coordinator) {

    /** A shard, with the URL of its worker. */
    public record Shard(long id, String host, int port, int group, String url) {}

    public CitusWorkers(Database database) {
        this(database, new JdbcTemplate(database.pool(1)));
    }

    public List<Shard> shardsOf(String table) {
        return coordinator.query(
                """
                SELECT shardid, nodename, nodeport, groupid
                FROM pg_dist_shard JOIN pg_dist_placement USING (shardid) JOIN pg_dist_node USING (groupid)
                WHERE logicalrelid = ?::regclass""",
                (row, n) -> new Shard(
                        row.getLong(1),
                        row.getString(2),
                        row.getInt(3),
                        row.getInt(4),
                        database.url().replaceFirst("//[^/]*", "//" + row.getString(2) + ":" + row.getInt(3))),
                table);
    }

    public Shard shardOf(String table, String key) {
        long id = coordinator.queryForObject(
                "SELECT get_shard_id_for_distribution_column(?::regclass, ?::text)", Long.class, table, key);
        return shardsOf(table).stream()
                .filter(shard -> shard.id() == id)
                .findAny()
                .orElseThrow();
    }
}
