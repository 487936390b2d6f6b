package dev.saga.internal.participant;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rule by which each node works out its own share. It may take what the others have neither taken nor a right to.
 * Each node that wants permits has a right to an even part. If there are fewer permits than such nodes, they take turns,
 * since one of them may be the only node that can run some saga.
 */
public final class Shares {

    /** Those that are served, the latest first, and then those that have waited longest. */
    private static final Comparator<Share> BY_RIGHT = Comparator.comparing((Share share) -> !share.served())
            .thenComparingLong(share -> share.served() ? -share.since() : share.since())
            .thenComparingLong(Share::node);

    private Shares() {}

    /**
     * The most permits that this node may have.
     *
     * @param sliceMillis for how long a node is served while another gets nothing
     */
    public static Permits room(Share own, List<Share> others, long now, long sliceMillis) {
        // By its own limits alone, a node with smaller ones would get nothing while the others are busy.
        Permits limits = others.stream().map(Share::limits).reduce(own.limits(), Permits::max);
        List<Share> entitled =
                entitled(limits.attempts(), Stream.concat(others.stream(), Stream.of(own)), now - sliceMillis);
        Permits evenPart = limits.dividedBy(Math.max(1, entitled.size())).max(Permits.of(1));
        Permits room = limits;
        for (Share other : others) {
            room = room.minus(
                    entitled.contains(other) ? other.taken().max(other.wanted().min(evenPart)) : other.taken());
        }
        // Two nodes that each had one kind only would wait for each other.
        return room.attempts() == 0 ? Permits.NONE : room.min(own.limits());
    }

    private static List<Share> entitled(int places, Stream<Share> shares, long sliceBegan) {
        List<Share> wanting =
                new ArrayList<>(shares.filter(share -> share.wanted().attempts() > 0)
                        .sorted(BY_RIGHT)
                        .toList());
        if (wanting.size() > places
                && wanting.get(places - 1).served()
                && wanting.get(0).since() < sliceBegan
                && wanting.get(places).since() < sliceBegan) {
            wanting.remove(places - 1);
        }
        return wanting.subList(0, Math.min(places, wanting.size()));
    }
}
