package dev.saga.spring.web;

import dev.saga.IdempotencyConflictException;
import dev.saga.InvalidIdempotencyKeyException;
import dev.saga.KeyVoidedException;
import dev.saga.SagaNotFoundException;
import dev.saga.SagaStoreException;
import dev.saga.SignalBacklogException;
import dev.saga.StepRejectedException;
import dev.saga.internal.guard.StoredRejection;
import dev.saga.internal.json.BadInput;
import dev.saga.internal.machine.SignalRefusals;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.TypeMismatchException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * Answers with RFC 9457 problem details. It has the lowest order and is registered after the application's beans, so
 * every handler of the application comes first.
 */
@ControllerAdvice
@Order(Ordered.LOWEST_PRECEDENCE)
final class SagaProblemHandler {
    private static final String RETRY_AFTER_SECONDS = "5";

    /** Spring also calls this for an exception that has one of these as its cause. */
    @ExceptionHandler({
        InvalidIdempotencyKeyException.class,
        IdempotencyConflictException.class,
        SagaNotFoundException.class,
        SagaStoreException.class,
        SignalRefusals.UnknownName.class,
        SignalRefusals.OverLimit.class,
        SignalBacklogException.class,
        BadInput.class
    })
    ResponseEntity<ProblemDetail> handle(Exception thrown) throws Exception {
        for (Throwable cause = thrown; cause != null && !choosesItsStatus(cause); cause = cause.getCause()) {
            ResponseEntity<ProblemDetail> answer = answer(cause);
            if (answer != null) {
                return answer;
            }
        }
        throw thrown;
    }

    /**
     * A client takes a 4xx to mean that nothing happened. So only the guard's rejections get one, and not where they
     * are the cause of another failure.
     */
    @ExceptionHandler(StepRejectedException.class)
    ResponseEntity<ProblemDetail> rejected(Exception thrown) throws Exception {
        if (!(thrown instanceof StepRejectedException rejection)
                || !(rejection instanceof KeyVoidedException || StoredRejection.marks(rejection))
                || choosesItsStatus(thrown)) {
            return handle(thrown);
        }
        ResponseEntity<ProblemDetail> answer = rejection instanceof KeyVoidedException
                ? problem(410, "key-voided", "Request already undone", rejection.getMessage())
                : problem(422, "rejected", "Request rejected", rejection.getMessage());
        rejection
                .code()
                .ifPresent(code -> Objects.requireNonNull(answer.getBody()).setProperty("code", code));
        return answer;
    }

    /** If the application wraps our exception in one with a status, that wins. WebFlux's own wrapper does not. */
    private static boolean choosesItsStatus(Throwable thrown) {
        return (thrown instanceof ErrorResponse && !(thrown.getCause() instanceof TypeMismatchException))
                || AnnotatedElementUtils.hasAnnotation(thrown.getClass(), ResponseStatus.class);
    }

    private static @Nullable ResponseEntity<ProblemDetail> answer(Throwable thrown) {
        if (thrown instanceof InvalidIdempotencyKeyException) {
            return problem(400, "invalid-idempotency-key", "Invalid idempotency key", thrown.getMessage());
        }
        if (thrown instanceof IdempotencyConflictException) {
            return problem(422, "idempotency-conflict", "Idempotency key already used", thrown.getMessage());
        }
        if (thrown instanceof SagaNotFoundException) {
            return problem(404, "saga-not-found", "Saga not found", thrown.getMessage());
        }
        if (thrown instanceof SagaStoreException) {
            return problem(
                    503,
                    "store-unavailable",
                    "Service unavailable",
                    "The request may or may not have been accepted. Repeat it with the same idempotency key.");
        }
        return refusal(thrown);
    }

    private static @Nullable ResponseEntity<ProblemDetail> refusal(Throwable thrown) {
        // The messages of these two are for the programmer: they name the saga's signals, steps and properties.
        if (thrown instanceof SignalRefusals.UnknownName) {
            return problem(422, "unknown-signal", "Unknown signal", "The saga awaits no signal of this name.");
        }
        if (thrown instanceof SignalRefusals.OverLimit) {
            return problem(
                    422,
                    "too-many-signals",
                    "Too many signals",
                    "The saga holds as many signals of this name as it can. This one was not accepted.");
        }
        if (thrown instanceof SignalBacklogException) {
            return problem(
                    503,
                    "signals-backlogged",
                    "Signals are backed up",
                    "This signal was not accepted. Send it again later.");
        }
        if (thrown instanceof BadInput.PayloadMismatch) {
            return problem(422, "invalid-payload", "Invalid payload", thrown.getMessage());
        }
        if (thrown instanceof BadInput.PayloadTooLarge) {
            return problem(413, "payload-too-large", "Payload too large", thrown.getMessage());
        }
        if (thrown instanceof BadInput.ContextTooLarge) {
            return problem(413, "context-too-large", "Context too large", thrown.getMessage());
        }
        if (thrown instanceof BadInput.UnstorableLabel) {
            return problem(422, "invalid-label", "Invalid label", thrown.getMessage());
        }
        return null;
    }

    private static ResponseEntity<ProblemDetail> problem(
            int status, String type, String title, @Nullable String detail) {
        ProblemDetail problem = ProblemDetail.forStatus(status);
        problem.setType(URI.create("urn:saga:problem:" + type));
        problem.setTitle(title);
        problem.setDetail(detail);
        ResponseEntity.BodyBuilder response =
                ResponseEntity.status(status).contentType(MediaType.APPLICATION_PROBLEM_JSON);
        if (status == 503) {
            response.header(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
        }
        return response.body(problem);
    }
}
