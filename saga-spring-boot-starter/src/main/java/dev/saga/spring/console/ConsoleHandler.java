package dev.saga.spring.console;

import dev.saga.spring.console.internal.view.ConsoleRequest;
import dev.saga.spring.console.internal.view.Reply;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.ClassUtils;
import org.springframework.web.HttpRequestHandler;

/** Handles every request to the console. It checks access and cross-site forgery before it serves anything. */
record ConsoleHandler(SagaConsoleProperties properties, SagaConsoleAccess access, Routes routes)
        implements HttpRequestHandler {

    private static final boolean SPRING_SECURITY = ClassUtils.isPresent(
            "org.springframework.security.web.csrf.CsrfToken", ConsoleHandler.class.getClassLoader());

    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
                            + "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
                            + "require-trusted-types-for 'script'; trusted-types 'none'",
            "X-Frame-Options", "DENY",
            "X-Content-Type-Options", "nosniff",
            "Cache-Control", "no-store",
            "Referrer-Policy", "same-origin",
            "Cross-Origin-Resource-Policy", "same-origin",
            // Lets the script tell the console's answers from a login page or a proxy's.
            "X-Saga-Console", "1");

    @Override
    public void handleRequest(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Reply reply = answer(request, response);
        HEADERS.forEach(response::setHeader);
        reply.writeTo(response);
    }

    private Reply answer(HttpServletRequest request, HttpServletResponse response) {
        Optional<String> operator = access.operator(request);
        if (operator.isEmpty() && !properties.openToAnyone()) {
            return refuse(request);
        }
        if (ForgeryGuard.isFromAnotherSite(request)) {
            return Reply.text(403, "The console does not answer pages of other sites.");
        }
        return switch (request.getMethod()) {
            case "GET", "HEAD" -> routes.show(request(request, response, operator));
            case "POST" ->
                ForgeryGuard.hasToken(request)
                        ? routes.act(request(request, response, operator))
                        : Reply.text(403, "The request lacks this browser's token. Allow cookies and reload the page.");
            default -> Reply.text(405, "The console takes GET and POST.").with("Allow", "GET, HEAD, POST");
        };
    }

    private static Reply refuse(HttpServletRequest request) {
        if (request.getUserPrincipal() != null) {
            return Reply.text(403, "The saga console is for operators. You lack the role in saga.console.role.");
        }
        if (SPRING_SECURITY) {
            SpringSecurity.askToSignIn(request);
        }
        return Reply.text(
                403,
                "The saga console is for operators, and you are not signed in. The application must authenticate"
                        + " callers of this path, or set saga.console.open-to-anyone=true.");
    }

    private ConsoleRequest request(
            HttpServletRequest request, HttpServletResponse response, Optional<String> operator) {
        String valuesRole = properties.showValuesRole();
        return new ConsoleRequest(
                request,
                new ConsoleRequest.Settings(properties.path(), properties.refreshInterval(), properties.openToAnyone()),
                operator.or(() ->
                                Optional.ofNullable(request.getUserPrincipal()).map(Principal::getName))
                        .orElse("anonymous"),
                operator.isPresent() && (valuesRole == null || request.isUserInRole(valuesRole)),
                ForgeryGuard.issueToken(request, response),
                SPRING_SECURITY ? SpringSecurity.csrfParameter(request) : Map.of());
    }
}
