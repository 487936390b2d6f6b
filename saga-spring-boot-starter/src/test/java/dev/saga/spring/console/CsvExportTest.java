package dev.saga.spring.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.Saga;
import dev.saga.SagaDefinition;
import dev.saga.SagaQuery;
import dev.saga.StepRejectedException;
import dev.saga.spring.console.internal.page.CsvExport;
import dev.saga.test.SagaTestKit;
import java.io.IOException;
import java.io.StringWriter;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvExportTest {
    private final SagaTestKit kit = new SagaTestKit();
    private final SagaDefinition<String> refusing = () -> Saga.named("refusing", String.class)
            .step("send", (text, step) -> {
                throw new StepRejectedException(text.replace("secret ", ""));
            })
            .build();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            =1+1          | "'=1+1"
            +49 30 1      | "'+49 30 1"
            -2            | "'-2"
            @SUM(A1)      | "'@SUM(A1)"
            ~ =1~         | "' =1"
            ＝1           | "'＝1"
            a;=1+1        | "a;'=1+1"
            ~a\n=1~      | ~"a\n'=1"~
            say "no", 1-2 | "say ""no"", 1-2"
            """)
    void aMessageStaysOneCellOfText(String message, String cell) throws IOException {
        kit.start(refusing, "secret " + message);

        assertThat(export(10))
                .endsWith(",\"send\",\"false\",\"REJECTED\"," + cell + "\r\n")
                .doesNotContain("secret");
    }

    @Test
    void itSaysSoOnlyIfItStopsShort() throws IOException {
        IntStream.range(0, 501).forEach(n -> kit.start(refusing, "no"));

        assertThat(export(501).lines()).hasSize(502).last().asString().contains("COMPENSATED");
        assertThat(export(500).lines()).hasSize(502).last().asString().contains("The export stops at 500 sagas");
    }

    private String export(int limit) throws IOException {
        StringWriter text = new StringWriter();
        new CsvExport(kit.operations(), limit).of(SagaQuery.all()).body().writeTo(text);
        return text.toString();
    }
}
