package dev.saga.spring.console.internal.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Map;

/** An HTTP response of the console. */
public record Reply(int status, String mediaType, Body body, Map<String, String> headers) {

    /** Writes a response's text, which is sent while it is written. */
    public interface Body {
        void writeTo(Writer out) throws IOException;
    }

    public static Reply of(int status, String mediaType, String content) {
        return new Reply(status, mediaType, out -> out.write(content), Map.of());
    }

    public static Reply page(int status, Html document) {
        return of(status, "text/html", "<!doctype html>" + document.render());
    }

    public static Reply text(int status, String message) {
        return of(status, "text/plain", message);
    }

    public static Reply seeOther(String link) {
        return text(303, "Found.").with("Location", link);
    }

    public Reply with(String header, String value) {
        return new Reply(status, mediaType, body, Map.of(header, value));
    }

    /** The stream is not closed, so a body that fails half way breaks the connection and does not look whole. */
    public void writeTo(HttpServletResponse response) throws IOException {
        response.setStatus(status);
        headers.forEach(response::setHeader);
        response.setContentType(mediaType + ";charset=UTF-8");
        Writer out = new OutputStreamWriter(response.getOutputStream(), UTF_8);
        body.writeTo(out);
        out.flush();
    }
}
