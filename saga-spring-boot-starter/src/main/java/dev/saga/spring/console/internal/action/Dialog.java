package dev.saga.spring.console.internal.action;

import static dev.saga.spring.console.internal.view.Html.el;

import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Html;
import dev.saga.spring.console.internal.view.Layout;
import dev.saga.spring.console.internal.view.Reply;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Renders a dialog that says what an action will do, and asks for a reason.
 *
 * @param path the action's, below {@code actions/}
 */
record Dialog(String path, String label, boolean dangerous) {

    /** The script fetches the dialog when the button is pressed, so it is about the saga as it is then. */
    Html button(ConsoleRequest request, String style, Map<String, String> parameters) {
        return el("button." + style, label)
                .attr("data-confirm", request.link("dialogs/" + path, parameters))
                .attr("aria-haspopup", "dialog")
                .key(label);
    }

    /** The form carries its own tokens and the operator's name, since the page's may be of an earlier sign-in. */
    Reply ask(ConsoleRequest request, Map<String, String> fields, List<Html> text, @Nullable Html extra) {
        Html reason = el("input")
                .attr("name", "reason")
                .attr("required", "")
                .attr("maxlength", Actions.MAX_REASON)
                .attr("autocomplete", "off");
        Html form = el(
                        "form",
                        el("h2", label, "?"),
                        el("div.promise", text),
                        Layout.hidden(fields),
                        Layout.hidden(request.csrfParameter()),
                        Layout.hidden(Map.of(Actions.SHOWN_TO, request.actor())),
                        el(
                                "label",
                                "Reason",
                                reason,
                                el("small", "Is recorded under the name ", el("b", request.actor()), ".")),
                        extra,
                        el("p.refusal").attr("role", "alert"),
                        el(
                                "div.buttons",
                                close("Go back"),
                                el(dangerous ? "button.danger.solid" : "button.primary", label)
                                        .attr("type", "submit")))
                .attr("method", "post")
                .attr("action", request.link("actions/" + path))
                .attr("data-token", request.token());
        return document(form);
    }

    /** For an action that would do nothing. */
    Reply decline(String why) {
        return document(el("form", el("h2", label), el("p", why), el("div.buttons", close("Close"))));
    }

    private Reply document(Html form) {
        return Reply.page(200, el("html", el("body", el("dialog", form).attr("aria-label", label))));
    }

    private static Html close(String label) {
        return el("button", label).attr("type", "button").attr("data-close", "");
    }
}
