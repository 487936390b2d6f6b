package dev.saga.spring;

import static dev.saga.spring.contexts.Samples.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.saga.ContextSerializer;
import dev.saga.InvalidSagaContextException;
import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaStatus;
import dev.saga.spring.contexts.Samples;
import dev.saga.spring.contexts.Samples.Account;
import dev.saga.spring.contexts.Samples.Attributes;
import dev.saga.spring.contexts.Samples.Card;
import dev.saga.spring.contexts.Samples.Envelope;
import dev.saga.spring.contexts.Samples.GiftCard;
import dev.saga.spring.contexts.Samples.Money;
import dev.saga.spring.contexts.Samples.Parcel;
import dev.saga.spring.contexts.Samples.Sku;
import dev.saga.spring.contexts.Samples.Tallies;
import dev.saga.spring.contexts.Samples.Tally;
import dev.saga.spring.contexts.Samples.Wallet;
import dev.saga.spring.internal.json.SerializerConfiguration;
import dev.saga.test.SagaRun;
import dev.saga.test.SagaTestKit;
import java.io.IOException;
import java.io.Writer;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.json.JsonMapper;

/** A step sees what was started, or the caller is told what it would not see; with each generation of Jackson. */
@ParameterizedClass(name = "Jackson {0}")
@ValueSource(ints = {2, 3})
class RoundTripTest {
    private static final Logger LOG = Logger.getLogger("dev.saga");
    private static final Map<Integer, ContextSerializer> SERIALIZERS =
            Map.of(2, serializer(2, runner -> runner), 3, serializer(3, runner -> runner));

    private final int generation;
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final List<Object> seen = new ArrayList<>();
    private final Handler handler = new Handler() {
        private final Thread test = Thread.currentThread();

        @Override
        public void publish(LogRecord line) {
            if (Thread.currentThread().equals(test) && line.getLevel().equals(Level.WARNING)) {
                warnings.add(line.getMessage());
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };
    private SagaTestKit kit;

    RoundTripTest(int generation) {
        this.generation = generation;
        this.kit = new SagaTestKit(SERIALIZERS.get(generation), 100_000);
    }

    @BeforeEach
    void listen() {
        LOG.addHandler(handler);
    }

    @AfterEach
    void noValueIsLogged() {
        LOG.removeHandler(handler);
        assertThat(warnings).noneMatch(line -> line.contains(SECRET));
    }

    static Stream<Object> recordStyle() {
        Money money = new Money("EUR", 4200);
        return Stream.of(
                new Parcel("p", true),
                money,
                new Samples.Cover(true),
                new Samples.Fluent().cents(4200),
                new Samples.Shipment(List.of(new Parcel("p", true)), Map.of("a", money), Optional.of(money)));
    }

    @ParameterizedTest
    @MethodSource("recordStyle")
    void aClassInTheStyleOfARecordArrivesWhole(Object context) {
        run(context);

        assertThat(seen).singleElement().usingRecursiveComparison().isEqualTo(context);
        assertThat(warnings).isEmpty();
    }

    @Test
    void whatWasStoredBeforeReadsAsBefore() throws IOException {
        ContextSerializer serializer = SERIALIZERS.get(generation);

        assertThat(serializer.read("{\"id\":\"p\",\"insured\":true}", Parcel.class))
                .usingRecursiveComparison()
                .isEqualTo(new Parcel("p", false));
        assertThat(serializer.read("4200", Samples.Cents.class).cents()).isEqualTo(4200);
        assertThat(JsonMapper.shared()
                        .readTree(run(new Account("a", true)).details().contextJson())
                        .propertyNames())
                .containsExactlyInAnyOrder("name", "active");
    }

    record IgnoringHandler(@JsonIgnoreProperties("handler") Tally tally) {}

    record IgnoringNote(@JsonIgnoreProperties("note") Tally tally) {}

    static Stream<Arguments> lossy() {
        Tally tally = new Tally().add(SECRET);
        Samples.Batch batch = new Samples.Batch();
        batch.label = SECRET;
        return Stream.of(
                arguments(new Envelope<>("e", new Sku(SECRET)), "Envelope.body", "its own class"),
                arguments(new Envelope<>("e", List.of(new Sku(SECRET))), "Envelope.body[*]", "its own class"),
                arguments(new Attributes(Map.of(SECRET, new Sku("a"))), "Attributes.values[*]", "its own class"),
                arguments(
                        new Wallet(List.of(new Card(), new GiftCard()), Optional.empty()),
                        "Wallet.cards[*]",
                        "@JsonTypeInfo"),
                arguments(new Wallet(List.of(), Optional.of(new GiftCard())), "Wallet.preferred", "@JsonTypeInfo"),
                arguments(tally, "Tally.note", "getter"),
                arguments(new Tallies(Set.of(new Tally(), tally), null, null), "Tallies.inSet[*].note", "getter"),
                arguments(new Tallies(null, Map.of(SECRET, tally), null), "Tallies.inMap[*].note", "getter"),
                arguments(new Tallies(null, null, new Tally[] {tally}), "Tallies.inArray[*].note", "getter"),
                arguments(Samples.OtherNames.of(SECRET), "OtherNames.holder", "of the same name"),
                arguments(new Samples.Stamped(), "Stamped.nanos", "transient"),
                arguments(new Samples.Masked(SECRET), "Masked.card", "getter"),
                arguments(new Samples.Defaulted().withoutCurrency(), "Defaulted.currency", "getter"),
                arguments(batch, "Batch.label", "getter"),
                arguments(new IgnoringHandler(tally), "IgnoringHandler.tally.note", "getter"),
                arguments(new Samples.Priced(new Samples.Cents(4200)), "Cents.cents", "getter"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("lossy")
    void startRefusesALossByName(Object context, String field, String cure) {
        assertThatThrownBy(() -> run(context))
                .isInstanceOf(InvalidSagaContextException.class)
                .hasMessageContainingAll(field + " ", cure)
                .satisfies(
                        refusal -> assertThat(Throwables.getStackTrace(refusal)).doesNotContain(SECRET));
        assertThat(seen).isEmpty();
    }

    @Test
    void startRefusesASubclassOfTheContextsClass() {
        assertThatThrownBy(() -> kit.start(saga(Card.class), new GiftCard()))
                .isInstanceOf(InvalidSagaContextException.class)
                .hasMessageContaining("GiftCard");
    }

    static Stream<Object> harmless() {
        return Stream.of(
                new Account("a", true),
                new Samples.Everyday(),
                new Samples.Cached().used(),
                new Samples.WithTools(),
                new Samples.LeftOut().filled(),
                new Samples.IgnoredComponent("a", SECRET),
                new IgnoringNote(new Tally().add(SECRET)),
                new Samples.Parent().withChild(),
                Samples.Ring.ofTwo(),
                new Tally(),
                new Attributes(Map.of("a", 1, "b", List.of("c", true), "d", Map.of())));
    }

    @ParameterizedTest
    @MethodSource("harmless")
    void whatLosesNothingOrMeansToIsAcceptedInSilence(Object context) {
        run(context);

        assertThat(seen).hasSize(1);
        assertThat(warnings).isEmpty();
    }

    @Test
    void valuesThatChangeTheirTypeAreAcceptedWithOneWarning() {
        for (int i = 0; i < 2; i++) {
            run(new Attributes(Map.of(SECRET, 7L, "id", UUID.randomUUID(), "rate", 0.1, "tags", Set.of("a"))));
        }

        assertThat(seen).hasSize(2);
        assertThat(warnings).singleElement().asString().contains("Attributes.values[*]");
    }

    record Dated(Date when) {}

    @Test
    void soIsAValueThatItsTypeCannotHoldExactly() {
        run(new Dated(Timestamp.valueOf("2030-01-02 03:04:05.123456")));

        assertThat(warnings).singleElement().asString().contains("Dated.when");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAStepLosesIsLoggedOnceAndTheSagaGoesOn(boolean jsonChanges) {
        SagaDefinition<Tally> saga = () -> Saga.named("tally", Tally.class)
                .step("add", (tally, step) -> tally.add(SECRET).id = jsonChanges ? "other" : tally.id)
                .build();

        for (int i = 0; i < 2; i++) {
            assertThat(kit.start(saga, new Tally()).runToEnd().status()).isEqualTo(SagaStatus.COMPLETED);
        }
        assertThat(warnings).singleElement().asString().contains("Tally.note", "getter");
    }

    @Test
    void aPropertyTurnsTheRefusalIntoAWarning() {
        use(serializer(generation, runner -> runner.withPropertyValues("saga.allow-lossy-contexts=true")));

        run(new Tally().add(SECRET));
        run(new Tally().add(SECRET));

        assertThat(seen).hasSize(2);
        assertThat(warnings).singleElement().asString().contains("Tally.note");
    }

    abstract static class WithoutNote {
        @JsonIgnore
        String note;
    }

    @Test
    void theApplicationsModulesDecideWhatIsStored() {
        var two = new com.fasterxml.jackson.databind.module.SimpleModule("shop")
                .setMixInAnnotation(Tally.class, WithoutNote.class)
                .addSerializer(Sku.class, com.fasterxml.jackson.databind.ser.std.NullSerializer.instance)
                .addSerializer(Samples.Cents.class, new com.fasterxml.jackson.databind.JsonSerializer<>() {
                    @Override
                    public void serialize(
                            Samples.Cents value,
                            com.fasterxml.jackson.core.JsonGenerator out,
                            com.fasterxml.jackson.databind.SerializerProvider provider)
                            throws IOException {
                        out.writeNumber(value.cents() / 100 * 100);
                    }
                });
        var three = new tools.jackson.databind.module.SimpleModule("shop")
                .setMixInAnnotation(Tally.class, WithoutNote.class)
                .addSerializer(Sku.class, tools.jackson.databind.ser.std.NullSerializer.instance)
                .addSerializer(Samples.Cents.class, new tools.jackson.databind.ValueSerializer<>() {
                    @Override
                    public void serialize(
                            Samples.Cents value,
                            tools.jackson.core.JsonGenerator out,
                            tools.jackson.databind.SerializationContext context) {
                        out.writeNumber(value.cents() / 100 * 100);
                    }
                });
        use(serializer(
                generation,
                runner -> runner.withBean(com.fasterxml.jackson.databind.Module.class, () -> two)
                        .withBean(JacksonModule.class, () -> three)));

        run(new Customized(new Tally().add(SECRET), new Sku(SECRET), new Samples.Cents(4299)));

        assertThat(((Customized) seen.get(0)).price().cents()).isEqualTo(4200);
        assertThat(warnings).isEmpty();
    }

    record Customized(Tally tally, Sku sku, Samples.Cents price) {}

    @Test
    void theApplicationsOwnSerializerIsTrusted() {
        use(new ContextSerializer() {
            @Override
            public void write(Object value, Writer out) throws IOException {
                SERIALIZERS.get(generation).write(value, out);
            }

            @Override
            public <T> T read(String json, Class<T> type) throws IOException {
                return SERIALIZERS.get(generation).read(json, type);
            }
        });

        run(new Tally().add(SECRET));

        assertThat(seen).hasSize(1);
        assertThat(warnings).isEmpty();
        assertThatThrownBy(() -> signal(Paid.class, new Sku("a"))).isInstanceOf(InvalidSagaContextException.class);
    }

    record Paid(String orderId, @JsonAlias("amount") long cents, String note) {}

    record Refunded(String orderId, String reason) {}

    record OrderId(String orderId) {}

    record Nothing() {}

    static final class WithHiddenAmount {
        public String orderId = "o";
        final long cents = 4200;
    }

    record WithRenamedAmount(
            String orderId, @JsonProperty("total") long cents, String note) {}

    static Stream<Arguments> unrelated() {
        return Stream.of(
                arguments(new Sku(SECRET), "orderId, cents, note"),
                arguments(new Nothing(), "orderId, cents, note"),
                arguments(new Refunded("o", SECRET), "cents, note"),
                arguments(new OrderId("o"), "fills cents."),
                arguments(new WithHiddenAmount(), "fills cents."),
                arguments(new WithRenamedAmount("o", 4200, null), "fills cents."));
    }

    @ParameterizedTest
    @MethodSource("unrelated")
    void aPayloadOfAnUnrelatedClassIsRefused(Object payload, String missing) {
        assertThatThrownBy(() -> signal(Paid.class, payload))
                .isInstanceOf(InvalidSagaContextException.class)
                .hasMessageContainingAll(payload.getClass().getName(), Paid.class.getName(), missing)
                .hasMessageNotContaining(SECRET);
        assertThat(seen).isEmpty();
    }

    record Batch(Paid first, List<Paid> rest, Map<String, Paid> byId) {}

    record AnyBatch(Object first, List<Object> rest, Map<String, Object> byId) {}

    @Test
    void soIsOneThatHoldsAnObjectOfAnUnrelatedClass() {
        Object right = new Narrower("o", 4200);
        Object wrong = new Sku(SECRET);
        for (AnyBatch batch : List.of(
                new AnyBatch(wrong, List.of(), Map.of()),
                new AnyBatch(right, List.of(right, wrong), Map.of()),
                new AnyBatch(right, List.of(), Map.of("a", right, "b", wrong)))) {
            assertThatThrownBy(() -> signal(Batch.class, batch))
                    .isInstanceOf(InvalidSagaContextException.class)
                    .hasMessageContainingAll(Sku.class.getName(), Paid.class.getName());
        }

        signal(Batch.class, new AnyBatch(right, List.of(right), Map.of("a", right)));
        assertThat(seen).hasSize(1);
    }

    record SameShape(String orderId, int cents, String note) {}

    record Wider(String orderId, long cents, String note, String channel) {}

    record Narrower(String orderId, long cents) {}

    record ByAlias(String orderId, long amount, String note) {}

    Stream<Object> rightShapes() {
        Map<String, Object> map = Map.of("orderId", "o", "cents", 4200L, "extra", 1);
        return Stream.of(
                new Paid("o", 4200, null),
                new SameShape("o", 4200, null),
                new Wider("o", 4200, null, "web"),
                new Narrower("o", 4200),
                new ByAlias("o", 4200, null),
                map,
                generation == 2
                        ? new ObjectMapper().valueToTree(map)
                        : JsonMapper.shared().valueToTree(map));
    }

    @Test
    void aMapJsonOrClassOfTheRightShapePasses() {
        rightShapes().forEach(payload -> signal(Paid.class, payload));

        assertThat(seen).hasSize(7).containsOnly(new Paid("o", 4200, null));
        assertThat(warnings).isEmpty();
    }

    @Test
    void aMapThatFillsNothingPassesWithAWarning() {
        signal(Paid.class, Map.of(SECRET, SECRET));

        assertThat(warnings).singleElement().asString().contains(Paid.class.getName());
    }

    @Test
    void aPayloadIsHeldToItsRoundTripToo() {
        assertThatThrownBy(() -> signal(Tally.class, new Tally().add(SECRET)))
                .isInstanceOf(InvalidSagaContextException.class)
                .hasMessageContaining("Tally.note");

        signal(Card.class, new GiftCard());
        signal(Money.class, new Money("EUR", 4200));

        assertThat(((Money) seen.get(1)).cents()).isEqualTo(4200);
    }

    private <P> void signal(Class<P> type, Object payload) {
        SagaDefinition<String> saga = () -> Saga.named("waiting", String.class)
                .awaitSignal("paid", type, Duration.ofHours(1), (context, received) -> {
                    seen.add(received);
                    return context;
                })
                .build();
        kit.manager().signal(kit.start(saga, "").sagaId(), "paid", payload);
    }

    @SuppressWarnings("unchecked") // getClass() erases the type argument.
    private <C> SagaRun<C> run(C context) {
        SagaRun<C> run = kit.start(saga((Class<C>) context.getClass()), context).runToEnd();
        assertThat(run.status()).isEqualTo(SagaStatus.COMPLETED);
        return run;
    }

    private <C> SagaDefinition<C> saga(Class<C> type) {
        return () -> Saga.named("look", type)
                .step("look", (context, step) -> seen.add(context))
                .build();
    }

    private void use(ContextSerializer serializer) {
        kit = new SagaTestKit(serializer, 100_000);
    }

    private static ContextSerializer serializer(int generation, UnaryOperator<ApplicationContextRunner> application) {
        ApplicationContextRunner runner =
                new ApplicationContextRunner().withUserConfiguration(SerializerConfiguration.class);
        List<ContextSerializer> found = new ArrayList<>();
        application
                .apply(generation == 2 ? runner.withBean(ObjectMapper.class) : runner)
                .run(context -> found.add(context.getBean(ContextSerializer.class)));
        return found.get(0);
    }
}
