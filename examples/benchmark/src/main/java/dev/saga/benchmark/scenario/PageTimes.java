package dev.saga.benchmark.scenario;

import dev.saga.benchmark.database.Database;
import dev.saga.benchmark.harness.Bench;
import dev.saga.benchmark.harness.Pages;
import dev.saga.benchmark.report.Figures;
import dev.saga.benchmark.report.Spread;
import dev.saga.benchmark.report.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How long the console's pages and the scrape take, by the size of the table. */
final class PageTimes {

    /** The library keeps its gauges for 5 s, and a scrape that finds them would not show what they cost. */
    private static final double SECONDS_BETWEEN_SCRAPES = 5.2;

    private static final int FETCHES_PER_ROUND = 15;

    /** The MD5 of 1, which the first copy of a saga has. */
    private static final String FIRST_LABEL_VALUE = "c4ca4238a0b923820dcc509a6f75849b";

    private final Map<String, Map<Integer, List<Double>>> millis = new LinkedHashMap<>();

    private final Database database;
    private long lastScrape = System.nanoTime();

    PageTimes(Database database) {
        this.database = database;
    }

    void warmUp(Pages pages, double seconds) throws Exception {
        List<Page> console = console();
        long began = System.nanoTime();
        do {
            for (Page page : console) {
                pages.fetch(page.path(), page.shows());
            }
            pages.scrape();
            lastScrape = System.nanoTime();
        } while (lastScrape - began < seconds * 1e9
                || pages.read("/saga-console").contains("Still counting"));
    }

    void measure(Pages pages, int size) throws Exception {
        Bench.pause(SECONDS_BETWEEN_SCRAPES - (System.nanoTime() - lastScrape) / 1e9);
        times("Prometheus scrape", size).add(pages.scrape());
        lastScrape = System.nanoTime();
        List<Page> console = console();
        for (int i = 0; i < FETCHES_PER_ROUND; i++) {
            for (Page page : console) {
                times(page.title(), size).add(pages.fetch(page.path(), page.shows()));
            }
        }
    }

    private List<Page> console() {
        Map<String, Object> oldest =
                database.jdbc().queryForMap("select id, idempotency_key from sagas order by id limit 1");
        String id = String.valueOf(oldest.get("id"));
        String key = String.valueOf(oldest.get("idempotency_key"));
        return List.of(
                new Page("Overview", "/saga-console", "checkout"),
                new Page("List", "/saga-console/sagas", "checkout"),
                new Page("List of completed sagas", "/saga-console/sagas?status=COMPLETED", "checkout"),
                new Page("List of stuck sagas (none)", "/saga-console/sagas?status=STUCK", ""),
                new Page("List of compensated sagas (none)", "/saga-console/sagas?status=COMPENSATED", ""),
                new Page("List of a name (none)", "/saga-console/sagas?name=waiting", ""),
                new Page("Search by key", "/saga-console/sagas?q=" + key, id),
                new Page("List by the kind of failure (none)", "/saga-console/sagas?failureKind=HUNG", ""),
                new Page("Search by label", "/saga-console/sagas?q=" + FIRST_LABEL_VALUE, "checkout"),
                new Page("Participants (none)", "/saga-console/participants", ""),
                new Page("One saga", "/saga-console/sagas/" + id, key));
    }

    double worstRatio(int large, int small) {
        return Spread.of(millis.keySet().stream().mapToDouble(title -> ratio(title, large, small)))
                .max();
    }

    Table table(int large, int small) {
        Table table =
                new Table("Page", "ms with " + Figures.format(small), "ms with " + Figures.format(large), "Ratio");
        for (String title : millis.keySet()) {
            table.row(title, spread(title, small), spread(title, large), ratio(title, large, small));
        }
        return table;
    }

    private double ratio(String title, int large, int small) {
        return spread(title, large).median() / spread(title, small).median();
    }

    private Spread spread(String title, int size) {
        return Spread.of(times(title, size).stream().mapToDouble(Double::doubleValue));
    }

    private List<Double> times(String title, int size) {
        return millis.computeIfAbsent(title, t -> new LinkedHashMap<>()).computeIfAbsent(size, s -> new ArrayList<>());
    }

    private record Page(String title, String path, String shows) {}
}
