package dev.saga.internal.participant;

import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What the nodes know of a participant together: the column {@code state} of its row. */
public record SharedState(Outage outage, List<Share> shares) {

    public static final SharedState EMPTY = new SharedState(Outage.NONE, List.of());

    /** Damaged text counts as empty, since the nodes write all of it again within a poll or two. */
    public static SharedState parse(String text) {
        try {
            JsonNode json = JsonMapper.shared().readTree(text);
            List<Outage.FailedAttempt> failures = json.path("failures")
                    .valueStream()
                    .map(each -> new Outage.FailedAttempt(
                            each.path(0).asLong(0), each.path(1).asString("")))
                    .toList();
            return new SharedState(
                    new Outage(
                            failures,
                            json.path("down").asLong(0),
                            json.path("trials").asInt(0),
                            json.path("nextTrial").asLong(0)),
                    json.path("shares").valueStream().map(SharedState::share).toList());
        } catch (JacksonException damaged) {
            return EMPTY;
        }
    }

    public String text() {
        ObjectNode json = JsonMapper.shared().createObjectNode();
        if (outage.isDown()) {
            json.put("down", outage.since()).put("trials", outage.trials()).put("nextTrial", outage.nextTrial());
        }
        ArrayNode failures = json.putArray("failures");
        outage.failures().forEach(each -> failures.addArray().add(each.micros()).add(each.sagaId()));
        ArrayNode array = json.putArray("shares");
        for (Share share : shares) {
            ObjectNode each = array.addObject()
                    .put("node", share.node())
                    .put("until", share.until())
                    .put("running", share.running());
            each.putArray("limits")
                    .add(share.limits().concurrent())
                    .add(share.limits().perSecond());
            each.putArray("taken")
                    .add(share.taken().concurrent())
                    .add(share.taken().perSecond());
            each.putArray("wanted")
                    .add(share.wanted().concurrent())
                    .add(share.wanted().perSecond());
            each.put("served", share.served()).put("since", share.since()).put("trial", share.trial());
        }
        return json.toString();
    }

    /** The shares of other nodes that have not lapsed. */
    public List<Share> others(long node, long now) {
        return shares.stream()
                .filter(share -> share.node() != node && share.until() > now)
                .toList();
    }

    public Optional<Share> shareOf(long node) {
        return shares.stream().filter(share -> share.node() == node).findAny();
    }

    private static Share share(JsonNode json) {
        return new Share(
                json.path("node").asLong(0),
                json.path("until").asLong(0),
                json.path("running").asInt(0),
                permits(json.path("limits")),
                permits(json.path("taken")),
                permits(json.path("wanted")),
                json.path("served").asBoolean(false),
                json.path("since").asLong(0),
                json.path("trial").asBoolean(false));
    }

    private static Permits permits(JsonNode json) {
        return new Permits(json.path(0).asInt(0), json.path(1).asInt(0));
    }
}
