package dev.saga.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.saga.ContextSerializer;
import dev.saga.IdempotencyKey;
import dev.saga.InvalidSagaContextException;
import dev.saga.internal.json.Contexts;
import dev.saga.internal.json.JacksonSerializer;
import dev.saga.spring.internal.json.Jackson2Serializer;
import dev.saga.spring.internal.json.SerializerConfiguration;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JsonMapperBuilderCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ext.javatime.ser.LocalDateTimeSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

class SerializerTest {
    private static final DateTimeFormatter MINUTES = DateTimeFormatter.ofPattern("dd.MM.yyyy HH:mm");
    private static final Price PRICE =
            new Price(new Money("EUR 49.90"), LocalDateTime.parse("2030-01-02T03:04:05.006"), null);
    private static final String STORED =
            "{\"listPrice\":\"EUR 49.90\",\"validFrom\":\"2030-01-02T03:04:05.006\",\"note\":null}";

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withUserConfiguration(SerializerConfiguration.class);
    private final ApplicationContextRunner boot4 = runner.withConfiguration(
                    AutoConfigurations.of(JacksonAutoConfiguration.class))
            .withPropertyValues(
                    "spring.jackson.property-naming-strategy=SNAKE_CASE",
                    "spring.jackson.default-property-inclusion=non_null",
                    "spring.jackson.serialization.indent-output=true");

    @Test
    void aModuleBeanTeachesItsTypesButNotItsDateFormat() {
        boot4.withBean(JacksonModule.class, SerializerTest::module).run(context -> {
            assertThat(context.getBean(JsonMapper.class).writeValueAsString(PRICE))
                    .contains("valid_from", "02.01.2030 03:04");
            storesThePrice(context);
        });
    }

    @Test
    void soDoesAModuleThatACustomizerAdds() {
        boot4.withBean(JsonMapperBuilderCustomizer.class, () -> builder -> builder.addModule(module()))
                .run(SerializerTest::storesThePrice);
    }

    @Test
    void soDoesAJackson2Module() {
        var module = new com.fasterxml.jackson.databind.module.SimpleModule("shop") {
            @Override
            public void setupModule(SetupContext context) {
                super.setupModule(context);
                context.setNamingStrategy(com.fasterxml.jackson.databind.PropertyNamingStrategies.SNAKE_CASE);
            }
        }.addSerializer(Money.class, com.fasterxml.jackson.databind.ser.std.ToStringSerializer.instance)
                .addSerializer(new com.fasterxml.jackson.datatype.jsr310.ser.LocalDateTimeSerializer(MINUTES));

        runner.withBean(com.fasterxml.jackson.databind.ObjectMapper.class)
                .withBean(com.fasterxml.jackson.databind.Module.class, () -> module)
                .run(SerializerTest::storesThePrice);
    }

    @Test
    void eachGenerationReadsWhatTheOtherWrote() throws IOException {
        ContextSerializer two = jackson2();
        ContextSerializer three = JacksonSerializer.defaults();
        Mutable bean = new Mutable();
        bean.setIBan("DE02");
        bean.setURL("/a");
        bean.set3ds("y");
        bean.seteMail("z");
        Everything value = new Everything(
                new BigDecimal("49.90"),
                Long.MAX_VALUE,
                Instant.parse("2030-01-02T03:04:05.123456789Z"),
                OffsetDateTime.parse("2030-01-02T03:04:05+05:30"),
                ZonedDateTime.parse("2030-07-02T03:04:05+02:00[Europe/Berlin]"),
                LocalDate.of(2030, 1, 2),
                LocalTime.NOON,
                Month.JANUARY,
                DayOfWeek.MONDAY,
                Year.of(2030),
                YearMonth.of(2030, 1),
                Duration.ofMillis(1500),
                Period.ofDays(3),
                ZoneId.of("Asia/Tokyo"),
                Date.from(Instant.ofEpochMilli(123)),
                Tier.GOLD,
                Map.of(Tier.GOLD, 1),
                Map.of(Month.MARCH, LocalDate.of(2030, 3, 1)),
                Set.of("a"),
                Optional.of("b"),
                Optional.empty(),
                UUID.randomUUID(),
                IdempotencyKey.of("k"),
                Locale.CANADA_FRENCH,
                "c",
                bean,
                new Immutable(1, 2));

        assertThat(three.read(json(two, value), Everything.class))
                .usingRecursiveComparison()
                .isEqualTo(value);
        assertThat(two.read(json(three, value), Everything.class))
                .usingRecursiveComparison()
                .isEqualTo(value);
    }

    @Test
    void jackson2TooRefusesStateThatItCannotSee() {
        Contexts contexts = new Contexts(jackson2(), 1000);
        Hidden hidden = new Hidden();
        hidden.secret = 2;

        assertThatThrownBy(() -> contexts.write(hidden, Hidden.class)).isInstanceOf(InvalidSagaContextException.class);
    }

    private static ContextSerializer jackson2() {
        try (GenericApplicationContext empty = new GenericApplicationContext()) {
            empty.refresh();
            return Jackson2Serializer.of(empty);
        }
    }

    private static void storesThePrice(ApplicationContext context) throws IOException {
        ContextSerializer serializer = context.getBean(ContextSerializer.class);
        assertThat(JsonMapper.shared().readTree(json(serializer, PRICE)))
                .isEqualTo(JsonMapper.shared().readTree(STORED));
        assertThat(serializer.read(STORED, Price.class))
                .usingRecursiveComparison()
                .isEqualTo(PRICE);
    }

    private static String json(ContextSerializer serializer, Object value) throws IOException {
        StringWriter out = new StringWriter();
        serializer.write(value, out);
        return out.toString();
    }

    private static JacksonModule module() {
        return new SimpleModule("shop")
                .addSerializer(new LocalDateTimeSerializer(MINUTES))
                .addSerializer(Money.class, ToStringSerializer.instance)
                .addDeserializer(Money.class, new ValueDeserializer<>() {
                    @Override
                    public Money deserialize(JsonParser parser, DeserializationContext context) {
                        return new Money(parser.getString());
                    }
                });
    }

    public static final class Money {
        private final String text;

        public Money(String text) {
            this.text = text;
        }

        @Override
        public String toString() {
            return text;
        }
    }

    record Price(Money listPrice, LocalDateTime validFrom, String note) {}

    static final class Hidden {
        int secret = 1;
    }

    enum Tier {
        GOLD;

        @Override
        public String toString() {
            return "the best";
        }
    }

    /** The two generations derive different names from these getters by default. */
    static final class Mutable {
        private String iBan;
        private String url;
        private String threeDs;
        private String eMail;

        public String getIBan() {
            return iBan;
        }

        public void setIBan(String iBan) {
            this.iBan = iBan;
        }

        public String getURL() {
            return url;
        }

        public void setURL(String url) {
            this.url = url;
        }

        public String geteMail() {
            return eMail;
        }

        public void seteMail(String eMail) {
            this.eMail = eMail;
        }

        public String get3ds() {
            return threeDs;
        }

        public void set3ds(String threeDs) {
            this.threeDs = threeDs;
        }
    }

    public static final class Immutable {
        public final int x;
        public final int y;

        public Immutable(int x, int y) {
            this.x = x;
            this.y = y;
        }
    }

    record Everything(
            BigDecimal amount,
            long big,
            Instant instant,
            OffsetDateTime offset,
            ZonedDateTime zoned,
            LocalDate date,
            LocalTime time,
            Month month,
            DayOfWeek day,
            Year year,
            YearMonth yearMonth,
            Duration duration,
            Period period,
            ZoneId zone,
            Date legacy,
            Tier tier,
            Map<Tier, Integer> byTier,
            Map<Month, LocalDate> byMonth,
            Set<String> tags,
            Optional<String> present,
            Optional<String> absent,
            UUID id,
            IdempotencyKey key,
            Locale locale,
            @JsonProperty("other_name") String renamed,
            Mutable mutable,
            Immutable immutable) {}
}
