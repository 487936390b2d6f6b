package dev.saga.spring.console.internal.page;

import dev.saga.Incident;
import dev.saga.SagaExecution;
import dev.saga.SagaFailure;
import dev.saga.SagaOperations;
import dev.saga.SagaPage;
import dev.saga.SagaQuery;
import dev.saga.internal.definition.FailureFilter;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Reply;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes all pages of a list as CSV, one page at a time. Contexts are not read. */
public record CsvExport(SagaOperations operations, int limit) {

    public static final String PATH = "export.csv";
    public static final int LIMIT = 100_000;

    private static final int PAGE = 500;
    private static final List<String> COLUMNS = List.of(
            "id",
            "name",
            "key",
            "status",
            "started",
            "ended",
            "parent",
            "labels",
            "step",
            "compensation",
            "kind",
            "message");

    /** Where a spreadsheet may begin a cell, whichever separator it expects, and the signs that begin a formula. */
    private static final Pattern FORMULA =
            Pattern.compile("(^|[;\\t\\r\\n])(?=[\\h\"]*+[=+@\\-＝＋＠－])|^(?=[\\t\\r\\n])");

    /** Without the mark, Excel would not read the file as UTF-8. */
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    /** The first page is read at once, so that its failure can still be answered with a status. */
    public Reply of(SagaQuery query) {
        SagaQuery paged = query.withLimit(PAGE);
        SagaPage first = operations.search(paged);
        return new Reply(
                200,
                "text/csv",
                out -> write(out, paged, first),
                Map.of("Content-Disposition", "attachment; filename=\"sagas.csv\""));
    }

    private void write(Writer out, SagaQuery query, SagaPage first) throws IOException {
        out.write(BYTE_ORDER_MARK + line(COLUMNS));
        int written = 0;
        for (SagaPage page = first;
                ;
                page = operations.search(query.withCursor(page.nextCursor().orElseThrow()))) {
            for (SagaExecution saga : page.sagas()) {
                if (written++ == limit) {
                    out.write(line(List.of("The export stops at " + Formats.count(limit, "saga")
                            + ", and older ones match too. Narrow the filters.")));
                    return;
                }
                out.write(line(cells(saga, FailureFilter.of(query))));
            }
            if (page.nextCursor().isEmpty()) {
                return;
            }
        }
    }

    private static List<String> cells(SagaExecution saga, FailureFilter wanted) {
        Optional<Incident> incident =
                saga.incidents().stream().filter(wanted::passes).findFirst();
        Optional<SagaFailure> failure = incident.map(Incident::failure).or(saga::failure);
        return List.of(
                saga.sagaId(),
                saga.sagaName(),
                saga.key().value(),
                saga.status().name(),
                saga.startedAt().toString(),
                saga.endedAt().map(Instant::toString).orElse(""),
                saga.parentId().orElse(""),
                saga.labels().entrySet().stream()
                        .map(label -> label.getKey() + "=" + label.getValue())
                        .collect(Collectors.joining(", ")),
                failure.flatMap(SagaFailure::step).orElse(""),
                failure.isEmpty()
                        ? ""
                        : String.valueOf(incident.filter(Incident::compensation).isPresent()),
                failure.map(cause -> cause.kind().name()).orElse(""),
                failure.map(SagaFailure::message).orElse(""));
    }

    private static String line(List<String> cells) {
        return cells.stream()
                .map(cell -> '"' + FORMULA.matcher(cell).replaceAll("$0'").replace("\"", "\"\"") + '"')
                .collect(Collectors.joining(",", "", "\r\n"));
    }
}
