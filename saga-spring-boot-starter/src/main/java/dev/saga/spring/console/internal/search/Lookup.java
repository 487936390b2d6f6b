package dev.saga.spring.console.internal.search;

import static dev.saga.spring.internal.operator.OperatorInput.trim;
import static dev.saga.spring.internal.operator.OperatorInput.unquoted;

import dev.saga.IdempotencyKey;
import dev.saga.InvalidIdempotencyKeyException;
import dev.saga.SagaQuery;
import dev.saga.internal.store.SagaCensus;
import dev.saga.spring.internal.operator.OperatorInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns pasted text into the queries that it may mean. Each is a read of one index. */
public record Lookup(SagaCensus census) {

    /** Room for the longest key with every character escaped, and what people copy along with it. */
    private static final int MAX_LENGTH = 1_000;

    private static final int MAX_IDS = 3;
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern HEADER = Pattern.compile("(?i)^Idempotency-Key:(.*)");
    private static final Pattern CURL_OPTION = Pattern.compile("^(?:-H|--header)[ =]?(.*?)[ \\\\]*$");
    private static final Pattern JSON_MEMBER =
            Pattern.compile("^\\{?\\s*\"[^\"]*\"\\s*:(.*?)[\\s,}]*$", Pattern.DOTALL);
    private static final Pattern PUNCTUATED = Pattern.compile("^[(<]?(.*?)[.,;:!?)>]+$");

    /** The text as it is, and without spaces, quotes or the header's name. Those may be part of a key or a value. */
    public List<SagaQuery> close(String pasted) {
        return pasted.length() > MAX_LENGTH ? List.of() : queries(spellings(pasted));
    }

    /** What is left without a command's option, a JSON name or punctuation, and the ids anywhere in the text. */
    public List<SagaQuery> loose(String pasted) {
        if (pasted.length() > MAX_LENGTH) {
            return List.of();
        }
        Stream<String> parts = Stream.concat(
                Stream.of(pasted, inner(PUNCTUATED, pasted))
                        .flatMap(text -> Stream.of(text, inner(CURL_OPTION, text), inner(JSON_MEMBER, text))),
                ID.matcher(pasted).results().limit(MAX_IDS).map(MatchResult::group));
        return queries(parts.flatMap(Lookup::spellings));
    }

    private List<SagaQuery> queries(Stream<String> spellings) {
        List<SagaQuery> queries = new ArrayList<>();
        for (String text : spellings.distinct().toList()) {
            if (ID.matcher(text).matches()) {
                queries.add(SagaQuery.all().withId(text));
            }
            asKey(text).ifPresent(key -> queries.add(SagaQuery.all().withKey(key)));
            census.labelsWith(text).forEach(label -> queries.add(SagaQuery.all().withLabel(label, text)));
            String[] named = text.split("=", 2);
            if (named.length == 2) {
                Stream.of(named[1], unquoted(named[1]))
                        .distinct()
                        .forEach(value -> census.labelsWith(value).stream()
                                .filter(OperatorInput.bare(named[0])::equalsIgnoreCase)
                                .forEach(label -> queries.add(SagaQuery.all().withLabel(label, value))));
            }
        }
        return queries.stream().distinct().toList();
    }

    private static Stream<String> spellings(String text) {
        String bare =
                HEADER.matcher(unquoted(text)).matches() ? unquoted(inner(HEADER, unquoted(text))) : unquoted(text);
        return Stream.of(text, trim(text), bare, trim(bare), bare.replaceAll("\\\\([\"\\\\])", "$1"));
    }

    private static String inner(Pattern wrapping, String text) {
        Matcher matcher = wrapping.matcher(trim(text));
        return matcher.matches() ? matcher.group(1) : text;
    }

    private static Optional<IdempotencyKey> asKey(String text) {
        try {
            return Optional.of(IdempotencyKey.of(text));
        } catch (InvalidIdempotencyKeyException e) {
            return Optional.empty();
        }
    }
}
