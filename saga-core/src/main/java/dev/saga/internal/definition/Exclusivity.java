package dev.saga.internal.definition;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** What {@code exclusiveBy} declares. */
public record Exclusivity<C>(String name, Function<? super C, ? extends @Nullable Object> value) {

    /**
     * The id of the queue that a saga with this context joins: the first half of the SHA-256 of the name, a line feed
     * and the value. A stored format. Empty if the value is null.
     */
    public Optional<String> queueOf(C context) {
        return Labels.<C>valueOf("exclusiveBy value", name, value, context).map(text -> {
            ByteBuffer hash = ByteBuffer.wrap(DigestUtils.sha256(name + "\n" + text));
            return new UUID(hash.getLong(), hash.getLong()).toString();
        });
    }
}
