package dev.saga.spring.console.internal.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.WebUtils;

/**
 * A request to the console that has passed the access check.
 *
 * @param actor the name under which its actions are recorded
 * @param authorized whether it counts as authorized to see context values
 * @param token what its actions must send to {@code ForgeryGuard}
 * @param csrfParameter what its actions must send to Spring Security
 */
public record ConsoleRequest(
        HttpServletRequest request,
        Settings settings,
        String actor,
        boolean authorized,
        String token,
        Map<String, String> csrfParameter) {

    /** The console's properties that its pages need. */
    public record Settings(String path, Duration refreshInterval, boolean openToAnyone) {}

    /** The path below the console's own, without a slash at either end. */
    public String path() {
        return Objects.toString(request.getAttribute(HandlerMapping.PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE), "");
    }

    /** A parameter as it was sent; empty text if it was not. */
    public String parameter(String name) {
        return Objects.requireNonNullElse(request.getParameter(name), "");
    }

    /** A link to a path of the console. It is relative, so it holds under any prefix, a proxy's too. */
    public String link(String target) {
        boolean folder = request.getRequestURI().endsWith("/");
        if (path().isEmpty()) {
            return (folder ? "./" : StringUtils.getFilename(settings.path()) + "/") + target;
        }
        int depth = StringUtils.countOccurrencesOf(path(), "/") + (folder ? 1 : 0);
        return (depth == 0 ? "./" : "../".repeat(depth)) + target;
    }

    public String linkToSaga(String sagaId) {
        return link("sagas/" + URLEncoder.encode(sagaId, UTF_8));
    }

    /** A link to a path of the console, with these parameters. */
    public String link(String target, Map<String, String> parameters) {
        return parameters.isEmpty()
                ? link(target)
                : parameters.entrySet().stream()
                        .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                        .collect(Collectors.joining("&", link(target) + "?", ""));
    }

    public String linkToList(Filter filter) {
        return link("sagas", filter.parameters());
    }

    /** In the zone that the browser has named; in UTC until it has. */
    public Times times() {
        Cookie zone = WebUtils.getCookie(request, "saga-console-zone");
        return Times.in(zone == null ? "" : zone.getValue());
    }
}
