package dev.saga.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.saga.spring.internal.json.ContextFields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ContextFieldsTest {
    private final ContextFields fields = new ContextFields();

    @Test
    void aFieldCountsUnderEveryNameThatItMayBeStoredBy() {
        assertThat(fields.of(Renamed.class)).containsOnly("orderId", "order_id", "reference", "card", "number");
    }

    @Test
    void aSealedTypeHasTheFieldsOfItsVariants() {
        assertThat(fields.of(Payment.class)).containsOnly("number", "iban");
    }

    @Test
    void anOpenTypeMayHaveAnyField() {
        assertThat(List.of(Map.class, HashMap.class, Object.class, JsonNode.class, ObjectNode.class, Runnable.class))
                .allSatisfy(type -> assertThat(fields.of(type)).containsOnly("*"));
    }

    @Test
    void contextsWithoutFieldsMatchOnlyEachOther() {
        assertThat(List.of(String.class, UUID.class, long[].class, Empty.class, Wrapped.class))
                .allSatisfy(type -> assertThat(fields.of(type)).containsOnly("(no fields)"));
    }

    record Renamed(
            @JsonProperty("order_id") @JsonAlias("reference")
            String orderId,

            @JsonUnwrapped Card card) {}

    sealed interface Payment {}

    record Card(String number) implements Payment {}

    record Transfer(String iban) implements Payment {}

    record Empty() {}

    record Wrapped(@JsonValue String id) {}
}
