package dev.saga.benchmark.harness;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.database.Server;
import dev.saga.benchmark.database.Server.Counters;
import dev.saga.benchmark.node.Contender;
import dev.saga.benchmark.node.Protocol.Load;
import dev.saga.benchmark.node.Protocol.Outcome;
import dev.saga.benchmark.node.Protocol.Request;
import dev.saga.benchmark.node.Protocol.Vitals;
import dev.saga.benchmark.node.Work;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Sample;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** A contender in a JVM of its own, ready for load. */
public final class Node implements Closeable {

    private final Bench bench;
    private final Contender contender;
    private final NodeProcess process;
    private final Database database;
    private final Server server;
    private final String firstCheckpoint;

    Node(Bench bench, Contender contender, NodeProcess process, Database database) {
        this.bench = bench;
        this.contender = contender;
        this.process = process;
        this.database = database;
        server = database.server();
        firstCheckpoint = database.counters().lastCheckpoint();
    }

    public Contender contender() {
        return contender;
    }

    /** Takes each path that will be measured, twice, so that none is first compiled during a measurement. */
    public void warmUp(List<Work> works, List<Integer> clientCounts) throws IOException {
        bench.progress(contender + ": warming up");
        double slice = bench.options().warmUp / (2 * works.size() * clientCounts.size());
        for (int pass = 0; pass < 2; pass++) {
            for (Work work : works) {
                for (int clients : clientCounts) {
                    run(new Load(work, clients, slice, Long.MAX_VALUE));
                }
            }
            server.analyze(database);
        }
    }

    public void warmUp(Work... works) throws IOException {
        warmUp(List.of(works), List.of(bench.options().load));
    }

    /** Does the work exactly this often, unmeasured. */
    public void perform(Work work, long times) throws IOException {
        run(new Load(work, bench.options().load, Integer.MAX_VALUE, times));
    }

    public Sample measure(Work work) throws IOException, InterruptedException {
        return measure(work, bench.options().load);
    }

    /** Times a load, and fails unless the database shows exactly the sagas that the node counted. */
    public Sample measure(Work work, int clients) throws IOException, InterruptedException {
        double seconds = bench.options().seconds;
        String countSagas = work.posts()
                ? "select count(*) from postings"
                : work.awaits() ? contender.countCompleted(work) : "select count(*) from sagas";
        long sagasBefore = database.count(countSagas);
        Counters before = database.counters();
        process.send(new Request(new Load(work, clients, seconds, Long.MAX_VALUE), false));
        Bench.pause(seconds * 0.9);
        int connections = server.connections(database.name());
        Outcome outcome = process.receive(Outcome.class);
        if (contender == Contender.DBOS && work == Work.QUICK_CALL) {
            // Its clients do not wait for the last write.
            Bench.pause(1);
        }
        Counters after = database.counters();

        long stored = database.count(countSagas) - sagasBefore;
        if (outcome.count() == 0) {
            throw new IllegalStateException(contender + " began no work in time; raise --seconds");
        }
        if (stored != outcome.count() * work.rows()) {
            throw new IllegalStateException(
                    contender + " counted " + outcome.count() + " of " + work + ", but the database gained " + stored);
        }
        if (connections > bench.options().connections) {
            throw new IllegalStateException(
                    contender + " had " + connections + " connections, more than --connections");
        }
        // Pages that are logged in full after a checkpoint would be blamed on the contender.
        boolean walIsItsOwn = after.lastCheckpoint().equals(firstCheckpoint);
        Sample sample = new Sample(
                outcome.count() / outcome.seconds(),
                outcome.p50Millis(),
                outcome.p99Millis(),
                (after.statements() - before.statements()) / outcome.count(),
                walIsItsOwn ? (after.logBytes() - before.logBytes()) / outcome.count() : Double.NaN,
                connections);
        bench.progress(contender + ", " + work + ", " + Figures.clients(clients) + ": " + sample);
        return sample;
    }

    public Vitals vitals() throws IOException {
        process.send(new Request(null, false));
        return process.receive(Vitals.class);
    }

    public Vitals vitalsAfterGarbageCollection() throws IOException {
        process.send(new Request(null, true));
        return process.receive(Vitals.class);
    }

    private void run(Load load) throws IOException {
        process.send(new Request(load, false));
        process.receive(Outcome.class);
    }

    @Override
    public void close() throws IOException {
        process.stop();
        process.log("\nThe database's costliest statements:\n\n" + server.costliestStatements(database.name()));
    }
}
