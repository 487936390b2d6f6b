package dev.saga.spring.http;

import dev.saga.StepRejectedException;
import dev.saga.StepUnavailableException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpResponse;

/** Sends one request that may take effect, and decides what it came to. */
final class Call {
    private static final Set<Integer> UNAVAILABLE = Set.of(401, 403, 429);

    /** The server may have begun the work, or be at work on an earlier copy of the request. */
    private static final Set<Integer> UNDECIDED = Set.of(408, 409, 425);

    /** HTTP lets a client repeat these by itself when a connection breaks. */
    private static final Set<String> REPEATABLE_METHODS = Set.of("PUT", "DELETE");

    private final HttpRequest request;

    Call(HttpRequest request) {
        this.request = request;
    }

    /** Returns a 2xx answer, and throws the outcome of any other. */
    ClientHttpResponse execute(byte[] body, ClientHttpRequestExecution execution) {
        ClientHttpResponse response;
        try {
            response = execution.execute(request, body);
        } catch (IOException | RuntimeException failure) {
            throw outcomeOf(failure);
        }
        boolean succeeded = false;
        try {
            int status = response.getStatusCode().value();
            succeeded = status / 100 == 2;
            if (succeeded) {
                return response;
            }
            throw outcomeOf(status, response);
        } catch (IOException failure) {
            // HttpURLConnection reads the answer only now. The request has left, whatever the exception's type.
            throw inDoubt("failed with " + failure, failure);
        } finally {
            if (!succeeded) {
                Clients.discard(response);
            }
        }
    }

    private RuntimeException outcomeOf(Exception failure) {
        if (failure instanceof StepRejectedException || failure instanceof StepUnavailableException) {
            // A later interceptor has decided.
            return (RuntimeException) failure;
        }
        if (!provesNoEffect(Clients.deliveryOfFailedConnect(failure, request.getURI()))) {
            return inDoubt("failed with " + failure, failure);
        }
        RuntimeException unavailable = new StepUnavailableException(this + " was not sent: " + failure);
        unavailable.initCause(failure);
        return unavailable;
    }

    private RuntimeException outcomeOf(int status, ClientHttpResponse response) {
        Problem problem = Problem.read(response);
        Duration retryAfter = RetryAfter.read(response.getHeaders());
        String answered = "was answered with " + status;
        String quote = problem.text() == null ? "." : ": " + problem.text();

        boolean unavailable =
                UNAVAILABLE.contains(status) || (status == 503 && retryAfter != null && !problem.mayAdmitAnEffect());
        boolean rejected = status / 100 == 4 && !UNDECIDED.contains(status);
        if (!unavailable && !rejected) {
            return inDoubt(answered + quote, null);
        }
        if (!provesNoEffect(Clients.deliveryOf(response))) {
            return inDoubt(answered + ", but the client may have redirected or repeated it" + quote, null);
        }
        String message = this + " " + answered + quote;
        if (unavailable) {
            return retryAfter == null
                    ? new StepUnavailableException(message)
                    : new StepUnavailableException(message, retryAfter);
        }
        String text = Objects.requireNonNullElse(problem.text(), message);
        String code = problem.code();
        return code == null ? new StepRejectedException(text) : new StepRejectedException(code, text);
    }

    /** Whether the refusal proves that no copy of the request took effect. */
    private boolean provesNoEffect(Clients.Delivery delivery) {
        return switch (delivery) {
            case NOTHING_EARLIER -> true;
            case PERHAPS_EARLIER -> false;
            // Doubt here would leave no POST that is ever rejected. The manual tells how to configure such a client.
            case HIDDEN -> !REPEATABLE_METHODS.contains(request.getMethod().name());
        };
    }

    private RuntimeException inDoubt(String what, @Nullable Throwable cause) {
        return new CallInDoubtException(this + " " + what, cause);
    }

    /** Leaves out the user and the query, because messages are stored and either may hold a secret. */
    @Override
    public String toString() {
        URI uri = request.getURI();
        String authority = Objects.requireNonNullElse(uri.getRawAuthority(), "");
        return request.getMethod().name() + " " + authority.substring(authority.lastIndexOf('@') + 1)
                + Objects.requireNonNullElse(uri.getRawPath(), "");
    }
}
