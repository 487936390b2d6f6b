package dev.saga.spring.masking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.spring.internal.operator.MaskedContexts;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

class MaskingTest {
    private static final String CONTEXT = """
            {"amount":49.90,"card_number":"4242","address":{"lines":["1 Elm St"]},"email":"a@example.com","note":null}""";

    @ParameterizedTest
    @CsvSource({"NEVER,true,******", "WHEN_AUTHORIZED,false,******", "WHEN_AUTHORIZED,true,49.90", "ALWAYS,false,49.90"
    })
    void showsValuesOnlyAsConfigured(ShowValues setting, boolean authorized, String shown) {
        assertThat(new MaskedContexts(setting, List.of()).mask("pay", "{\"a\":[{\"b\":49.90}]}", authorized))
                .hasToString("{a=[{b=" + shown + "}]}");
    }

    @Test
    void passesEachValueThroughEveryMasker() {
        Maskers beans = new Maskers();
        assertThat(mask(beans.secrets(), beans.emails()))
                .hasToString(
                        "{amount=49.90, card_number=******, address={lines=[******]}, email=…@example.com, note=null}");
    }

    @Test
    void tellsAMaskerWhereAValueStands() {
        List<String> seen = new ArrayList<>();
        mask(value -> seen.add(value.sagaName() + " " + value.path() + " " + value.fields()));
        assertThat(seen).contains("pay address.lines[0] [address, lines]");
    }

    @Test
    void hidesWhatAMaskerFailsOn() {
        assertThat(mask(value -> ((String) value.value()).isEmpty() ? "" : null))
                .hasToString("{amount=******, card_number=******, address={lines=[******]}, email=******, note=null}");
    }

    @Test
    void showsNothingOfAContextThatIsNotJson() {
        assertThat(new MaskedContexts(ShowValues.ALWAYS, List.of()).mask("pay", "{\"card\":\"4242", true))
                .isEqualTo(MaskedContexts.UNREADABLE);
    }

    private static Object mask(ContextMasker... maskers) {
        return new MaskedContexts(ShowValues.ALWAYS, List.of(maskers)).mask("pay", CONTEXT, false);
    }

    static class Maskers {
        // snippet:maskers
        @Bean
        ContextMasker secrets() {
            return ContextMasker.hiding("cardNumber", "address");
        }

        @Bean
        ContextMasker emails() {
            return field -> field.fields().contains("email")
                    ? field.value().toString().replaceFirst("^[^@]*", "…")
                    : field.value();
        }
        // end:maskers
    }
}
