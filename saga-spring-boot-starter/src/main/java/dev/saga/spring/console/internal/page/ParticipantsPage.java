package dev.saga.spring.console.internal.page;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaExecution;
import dev.saga.SagaOperations;
import dev.saga.SagaParticipant;
import dev.saga.internal.engine.shared.Views;
import dev.saga.internal.store.SagaCensus;
import dev.saga.spring.console.internal.action.Dialogs;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import dev.saga.spring.console.internal.view.SagaListTable;
import dev.saga.spring.console.internal.view.StatusStyle;
import dev.saga.spring.console.internal.view.Times;
import dev.saga.spring.internal.operator.ParticipantAction;
import java.math.BigDecimal;
import java.util.List;

/** Renders each participant: its state, its limits, and the sagas that it holds. */
public record ParticipantsPage(SagaOperations operations, SagaCensus census) {

    private static final int HELD_SHOWN = 5;

    public Reply show(ConsoleRequest request) {
        List<SagaParticipant> participants = operations.participants();
        if (participants.isEmpty()) {
            return Layout.problem(request, 200, "No participants", "A step names its participant with calls(...).");
        }
        return Layout.page(
                request,
                200,
                "Participants",
                el("header.title", el("h1", "Participants")),
                participants.stream()
                        .map(participant -> card(request, participant))
                        .toList());
    }

    private Html card(ConsoleRequest request, SagaParticipant participant) {
        Times times = request.times();
        boolean paused = participant.state() == SagaParticipant.State.PAUSED;
        List<SagaExecution> held = participant.heldSagas() == 0
                ? List.of()
                : census.heldBy(participant.name(), HELD_SHOWN).stream()
                        // The application's own SagaOperations may hide a saga.
                        .filter(row -> operations.details(row.id()).isPresent())
                        .map(Views::execution)
                        .toList();
        return el(
                        "section.card.participant",
                        el(
                                "header.title",
                                el("h2", participant.name()),
                                StatusStyle.of(participant.state()).badge(),
                                el(
                                        "div.buttons",
                                        Dialogs.participantButton(
                                                request,
                                                paused ? ParticipantAction.RESUME : ParticipantAction.PAUSE,
                                                participant.name()))),
                        el(
                                "dl.facts",
                                Layout.fact("Calls under way", Formats.number(participant.callsUnderWay())),
                                Layout.fact("Held sagas", Formats.number(participant.heldSagas())),
                                participant
                                        .heldSince()
                                        .map(since -> Layout.fact("Longest hold began", times.fromNow(since)))
                                        .orElse(null),
                                participant
                                        .downSince()
                                        .map(since -> Layout.fact("Down since", times.fromNow(since)))
                                        .orElse(null),
                                Layout.fact(
                                        "At once",
                                        participant.maxConcurrent().isPresent()
                                                ? Formats.number(participant
                                                        .maxConcurrent()
                                                        .getAsInt())
                                                : "No limit"),
                                Layout.fact(
                                        "Per second",
                                        participant.maxPerSecond().isPresent()
                                                ? BigDecimal.valueOf(participant
                                                                .maxPerSecond()
                                                                .getAsDouble())
                                                        .stripTrailingZeros()
                                                        .toPlainString()
                                                : "No limit"),
                                Layout.fact("Holds through an outage for", Formats.duration(participant.maxOutage()))),
                        participant
                                .lastDecision()
                                .map(decision -> el(
                                        "p.note",
                                        paused ? "Paused" : "Resumed",
                                        " by ",
                                        el("b", decision.actor()),
                                        " ",
                                        times.fromNow(decision.at()),
                                        ": ",
                                        el("span.message", decision.reason())))
                                .orElse(null),
                        held.isEmpty()
                                ? null
                                : List.of(el("p.note", "First in its queue"), SagaListTable.of(request, held)))
                .attr("data-participant", participant.name())
                .key(participant.name());
    }
}
