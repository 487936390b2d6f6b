package dev.saga.spring.console.internal.view;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.HtmlUtils;

/** An element of a page. It has no way to take markup: whatever is not an element is escaped, so text stays text. */
public final class Html {

    private static final Set<String> VOID_TAGS = Set.of("input", "link", "meta", "img");

    private final String tag;
    private final Map<String, String> attributes = new LinkedHashMap<>();
    private final List<Object> children = new ArrayList<>();

    private Html(String tag) {
        this.tag = tag;
    }

    /**
     * Makes an element.
     *
     * @param selector a tag and its classes, such as {@code span.badge.stuck}
     * @param children elements, text, or lists of them; nulls are left out
     */
    public static Html el(String selector, @Nullable Object... children) {
        int dot = selector.indexOf('.');
        Html element = new Html(dot < 0 ? selector : selector.substring(0, dot));
        if (dot >= 0) {
            element.attr("class", selector.substring(dot + 1).replace('.', ' '));
        }
        return element.add(children);
    }

    public Html add(@Nullable Object... more) {
        Arrays.stream(more).forEach(this::addOne);
        return this;
    }

    /** Sets an attribute, unless the value is null. */
    public Html attr(String name, @Nullable Object value) {
        if (value != null) {
            attributes.put(name, value.toString());
        }
        return this;
    }

    /** Tells a refresh that this is the same element as before, wherever it now stands among its siblings. */
    public Html key(String key) {
        return attr("data-key", key);
    }

    String render() {
        StringBuilder out = new StringBuilder();
        renderTo(out);
        return out.toString();
    }

    private void addOne(@Nullable Object child) {
        if (child instanceof List<?> many) {
            many.forEach(this::addOne);
        } else if (child != null) {
            children.add(child);
        }
    }

    private void renderTo(StringBuilder out) {
        out.append('<').append(tag);
        attributes.forEach((name, value) ->
                out.append(' ').append(name).append("=\"").append(escape(value)).append('"'));
        out.append('>');
        for (Object child : children) {
            if (child instanceof Html element) {
                element.renderTo(out);
            } else {
                out.append(escape(child.toString()));
            }
        }
        if (!VOID_TAGS.contains(tag)) {
            out.append("</").append(tag).append('>');
        }
    }

    private static String escape(String text) {
        return HtmlUtils.htmlEscape(text, "UTF-8");
    }
}
