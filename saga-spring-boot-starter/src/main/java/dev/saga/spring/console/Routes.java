package dev.saga.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saga.SagaNotFoundException;
import dev.saga.SagaOperations;
import dev.saga.SagaStoreException;
import dev.saga.internal.engine.shared.Definitions;
import dev.saga.internal.store.SagaCensus;
import dev.saga.spring.console.internal.action.Actions;
import dev.saga.spring.console.internal.action.Dialogs;
import dev.saga.spring.console.internal.detail.ContextPanel;
import dev.saga.spring.console.internal.detail.DetailPage;
import dev.saga.spring.console.internal.detail.Timeline;
import dev.saga.spring.console.internal.page.Activity;
import dev.saga.spring.console.internal.page.CsvExport;
import dev.saga.spring.console.internal.page.ListPage;
import dev.saga.spring.console.internal.page.OverviewPage;
import dev.saga.spring.console.internal.page.ParticipantsPage;
import dev.saga.spring.console.internal.page.SearchPage;
import dev.saga.spring.console.internal.search.FilterForm;
import dev.saga.spring.console.internal.search.Lookup;
import dev.saga.spring.console.internal.search.Queries;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.internal.operator.Filters;
import dev.saga.spring.internal.operator.MaskedContexts;
import dev.saga.spring.internal.operator.OperatorCommands;
import dev.saga.spring.internal.operator.ParticipantAction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import org.springframework.core.io.ClassPathResource;

/** Maps a request's path to a page, an asset or an action. */
final class Routes {

    private static final String DETAIL_PREFIX = "sagas/";

    private final Map<String, Reply> assets = Map.of(
            "assets/console.css", asset("console.css", "text/css"),
            "assets/console.js", asset("console.js", "text/javascript"),
            "assets/icon.svg", asset("icon.svg", "image/svg+xml"));

    private final OverviewPage overview;
    private final ListPage list;
    private final SearchPage search;
    private final DetailPage detail;
    private final ParticipantsPage participants;
    private final CsvExport export;
    private final Queries queries;
    private final Dialogs dialogs;
    private final Actions actions;

    Routes(OperatorCommands commands, SagaCensus census, Definitions definitions, MaskedContexts contexts) {
        SagaOperations operations = commands.operations();
        this.queries = new Queries(new Filters(operations, definitions, census::names), census);
        this.overview = new OverviewPage(
                operations,
                census,
                new Activity(census::tally, commands.engine().store()::now));
        this.list = new ListPage(operations, queries, new FilterForm(census, definitions));
        this.search = new SearchPage(operations, new Lookup(census), definitions);
        this.detail = new DetailPage(commands, new ContextPanel(contexts), new Timeline(contexts));
        this.participants = new ParticipantsPage(operations, census);
        this.export = new CsvExport(operations, CsvExport.LIMIT);
        this.dialogs = new Dialogs(commands, queries);
        this.actions = new Actions(commands, queries);
    }

    Reply show(ConsoleRequest request) {
        try {
            return switch (request.path()) {
                case "" -> overview.show(request);
                case "sagas" ->
                    request.parameter("q").isBlank()
                            ? list.show(request)
                            : search.show(request, request.parameter("q"));
                case "participants" -> participants.show(request);
                case CsvExport.PATH -> export.of(queries.of(request));
                case "dialogs/resolve" -> dialogs.resolve(request);
                case "dialogs/cancel" -> dialogs.cancel(request);
                case "dialogs/retry-all" -> dialogs.retryAll(request);
                case "dialogs/pause" -> dialogs.participant(request, ParticipantAction.PAUSE);
                case "dialogs/resume" -> dialogs.participant(request, ParticipantAction.RESUME);
                default -> sagaOrAsset(request);
            };
        } catch (IllegalArgumentException e) {
            return Layout.problem(request, 400, "That request cannot be read", String.valueOf(e.getMessage()));
        } catch (SagaStoreException e) {
            return Layout.problem(request, 503, "The database does not answer", "Sagas go on when it is back.");
        }
    }

    Reply act(ConsoleRequest request) {
        Reply refusal = Actions.refuseOtherOperator(request);
        if (refusal != null) {
            return refusal;
        }
        try {
            return switch (request.path()) {
                case "actions/resolve" -> actions.resolve(request);
                case "actions/cancel" -> actions.cancel(request);
                case "actions/retry-all" -> actions.retryAll(request);
                case "actions/pause" -> actions.participant(request, ParticipantAction.PAUSE);
                case "actions/resume" -> actions.participant(request, ParticipantAction.RESUME);
                default -> Reply.text(404, "There is no such action.");
            };
        } catch (SagaNotFoundException e) {
            return Reply.text(404, "There is no such saga. It may have been purged.");
        } catch (IllegalArgumentException e) {
            return Reply.text(400, Objects.requireNonNullElse(e.getMessage(), "That action does not apply."));
        } catch (SagaStoreException e) {
            return Reply.text(503, "The database does not answer, so this may or may not have taken effect.");
        }
    }

    private Reply sagaOrAsset(ConsoleRequest request) {
        if (request.path().startsWith(DETAIL_PREFIX)) {
            return detail.show(request, request.path().substring(DETAIL_PREFIX.length()));
        }
        Reply asset = assets.get(request.path());
        return asset != null ? asset : Layout.problem(request, 404, "No such page", "Try the search box above.");
    }

    private static Reply asset(String file, String mediaType) {
        try {
            String content = new ClassPathResource(file, Routes.class).getContentAsString(UTF_8);
            return Reply.of(200, mediaType, content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
