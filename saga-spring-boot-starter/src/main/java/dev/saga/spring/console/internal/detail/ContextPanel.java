package dev.saga.spring.console.internal.detail;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.SagaDetails;
import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Formats;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.internal.operator.MaskedContexts;
import dev.saga.spring.masking.ContextMasker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Renders a saga's masked context, one value to a line. */
public record ContextPanel(MaskedContexts contexts) {

    /** A context may be a megabyte, and the page is sent anew every few seconds. */
    private static final int MAX_VALUES = 500;

    private static final int MAX_TEXT = 2_000;

    Html of(ConsoleRequest request, SagaDetails details) {
        List<Html> lines = new ArrayList<>();
        flatten("", contexts.mask(details.execution().sagaName(), details.contextJson(), request.authorized()), lines);
        boolean cut = lines.size() > MAX_VALUES;
        return Layout.card(
                "Context",
                cut ? el("span.muted", "The first ", MAX_VALUES, " values") : null,
                el("dl.context", cut ? lines.subList(0, MAX_VALUES) : lines),
                captured(request, details),
                contexts.showsValues(request.authorized())
                        ? null
                        : el("p.note", "Values are hidden by ", el("code", "saga.console.show-values"), "."));
    }

    private List<Html> captured(ConsoleRequest request, SagaDetails details) {
        if (details.captured().isEmpty()) {
            return List.of();
        }
        List<Html> lines = new ArrayList<>();
        flatten("", contexts.mask(details.execution().sagaName(), details.captured(), request.authorized()), lines);
        return List.of(
                el("p.note", "Captured at its start"), el("dl.context", lines).key("captured"));
    }

    private static void flatten(String path, @Nullable Object value, List<Html> lines) {
        if (lines.size() > MAX_VALUES) {
            return;
        }
        if (value instanceof Map<?, ?> fields && !fields.isEmpty()) {
            fields.forEach(
                    (name, field) -> flatten(path.isEmpty() ? String.valueOf(name) : path + "." + name, field, lines));
        } else if (value instanceof List<?> items && !items.isEmpty()) {
            for (int i = 0; i < items.size(); i++) {
                flatten(path + "[" + i + "]", items.get(i), lines);
            }
        } else {
            String style = value == null || value.equals(ContextMasker.HIDDEN)
                    ? "dd.muted"
                    : value instanceof String ? "dd" : "dd.literal";
            lines.add(el(
                    "div",
                    el("dt", path.isEmpty() ? "(value)" : shorten(path)),
                    el(style, shorten(String.valueOf(value)))));
        }
    }

    private static String shorten(String text) {
        return text.length() <= MAX_TEXT
                ? text
                : text.substring(0, MAX_TEXT) + "… (" + Formats.count(text.length(), "character") + ")";
    }
}
