package dev.saga.spring;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The layers of all three modules, checked here because only this module sees them all. */
class ArchitectureTest {
    static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.saga");

    private static final String MACHINE = "dev.saga.internal.machine..";
    private static final String PARTICIPANT = "dev.saga.internal.participant..";
    private static final String ENGINE = "dev.saga.internal.engine..";

    /** From the bottom up. */
    private static final List<DescribedPredicate<JavaClass>> LAYERS = List.of(
            resideInAnyPackage("dev.saga.internal.support.."),
            resideInAnyPackage(
                    "dev.saga",
                    "dev.saga.internal.definition..",
                    "dev.saga.internal.json..",
                    "dev.saga.internal.key.."),
            resideInAnyPackage(MACHINE, PARTICIPANT),
            resideInAnyPackage("dev.saga.internal.store..", "dev.saga.internal.guard.."),
            resideInAnyPackage(ENGINE),
            resideInAnyPackage("dev.saga.test.."),
            resideInAnyPackage("dev.saga.jdbc.."),
            resideInAnyPackage("dev.saga.spring.."));

    private static final DescribedPredicate<JavaAccess<?>> OUTSIDE_WORLD = accessTo(
            "I/O, a clock, threads or randomness",
            "java\\.(nio\\.(file|channels)|net|sql)\\..*",
            "java\\.io\\.(File|RandomAccess|Console|PrintStream).*",
            "java\\.lang\\.System#(currentTimeMillis|nanoTime|getenv|getProperty|in|out|err)",
            "java\\.time\\.(Clock#.*|InstantSource#.*|.*#(now|systemDefault))",
            "java\\.util\\.(Date|Calendar|Timer)#.*",
            "java\\.lang\\.(Thread|Runtime|ProcessBuilder)#.*",
            "java\\.lang\\.Object#wait",
            "java\\.util\\.concurrent\\.(.*Executor.*|ForkJoin.*|locks\\.LockSupport#.*|TimeUnit#sleep)",
            "java\\.util\\.concurrent\\.CompletableFuture#(.*Async|orTimeout|completeOnTimeout|delayedExecutor)",
            ".*#parallelStream",
            "java\\.(util|security)\\..*Random.*#.*",
            "java\\.lang\\.Math#random",
            "java\\.util\\.UUID#randomUUID",
            "dev\\.saga\\.IdempotencyKey#generate");

    @Test
    void everyClassIsInALayer() {
        assertThat(CLASSES).allMatch(type -> LAYERS.stream().anyMatch(layer -> layer.test(type)));
    }

    @Test
    void importsRunOneWay() {
        assertOneWay(LAYERS);
    }

    @Test
    void soDoThoseInsideTheEngine() {
        assertRooms("dev.saga.internal.engine", "platform", "shared", "event", "attempt", "gate", "worker", "command");
    }

    @Test
    void soDoThoseInsideTheJdbcStore() {
        assertRooms(
                "dev.saga.jdbc.internal",
                "sql",
                "dialect",
                "dialect.h2",
                "dialect.mysql",
                "dialect.postgres",
                "dialect.citus",
                "connection",
                "schema",
                "batch",
                "transaction",
                "catalog",
                "guard");
    }

    @Test
    void soDoThoseInsideTheConsole() {
        assertRooms(
                "dev.saga.spring.console",
                "internal.view",
                "internal.search",
                "internal.action",
                "internal.detail",
                "internal.page");
    }

    @Test
    void noTwoClassesOfTheEngineNeedEachOther() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        return resideInAnyPackage(ENGINE).test(type)
                                ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
                                : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "the engine's top-level classes";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void aDialectDoesNotNeedASession() {
        noClasses()
                .that()
                .haveSimpleName("Dialect")
                .should()
                .dependOnClassesThat()
                .haveSimpleName("Session")
                .check(CLASSES);
    }

    @Test
    void onlyDialectsKnowWhichDatabaseItIs() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.saga.jdbc.internal.dialect.*")
                .and()
                .doNotHaveSimpleName("Dialects")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("dev\\.saga\\..*\\.(Postgres|Citus|MySql|MariaDb|H2)\\w*")
                .check(CLASSES);
    }

    @Test
    void theCoreHasNoSpring() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.saga.jdbc..", "dev.saga.spring..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "org.flywaydb..")
                .check(CLASSES);
    }

    @Test
    void theMachineIsPure() {
        noClasses()
                .that()
                .resideInAnyPackage(MACHINE, PARTICIPANT)
                .should()
                .accessTargetWhere(OUTSIDE_WORLD)
                .orShould()
                .accessTargetWhere(accessTo(
                        "logs or concurrency", "java\\.lang\\.System\\$Logger.*", "java\\.util\\.concurrent\\..*"))
                .check(CLASSES);
    }

    @Test
    void theEngineReachesTheWorldOnlyThroughItsPlatform() {
        noClasses()
                .that()
                .resideInAPackage(ENGINE)
                // The blocking API runs on its caller's thread, outside the engine's events.
                .and()
                .haveNameNotMatching(".*\\.(ThreadPlatform|RelayPool|DefaultSagaManager)(\\$.*)?")
                .should()
                .accessTargetWhere(OUTSIDE_WORLD)
                .check(CLASSES);
    }

    /** Takes the subpackages from the bottom up. The package itself is on top. */
    private static void assertRooms(String parent, String... subpackages) {
        List<DescribedPredicate<JavaClass>> rooms = Stream.concat(
                        Stream.of(subpackages).map(name -> parent + "." + name), Stream.of(parent))
                .map(name -> resideInAnyPackage(name))
                .toList();
        assertThat(CLASSES.that(resideInAnyPackage(parent + "..")))
                .allMatch(type -> rooms.stream().anyMatch(room -> room.test(type)));
        assertOneWay(rooms);
    }

    private static void assertOneWay(List<DescribedPredicate<JavaClass>> bottomUp) {
        for (int lower = 0; lower < bottomUp.size(); lower++) {
            for (DescribedPredicate<JavaClass> upper : bottomUp.subList(lower + 1, bottomUp.size())) {
                noClasses()
                        .that(bottomUp.get(lower))
                        .should()
                        .dependOnClassesThat(upper)
                        .check(CLASSES);
            }
        }
    }

    private static boolean namesItsExecutor(JavaAccess<?> access) {
        return access.getName().endsWith("Async")
                && access.getTarget().getFullName().contains("Executor");
    }

    private static DescribedPredicate<JavaAccess<?>> accessTo(String description, String... members) {
        Pattern pattern = Pattern.compile(String.join("|", members));
        return describe(
                description,
                access -> !namesItsExecutor(access)
                        && pattern.matcher(access.getTargetOwner().getName() + "#" + access.getName())
                                .matches());
    }
}
