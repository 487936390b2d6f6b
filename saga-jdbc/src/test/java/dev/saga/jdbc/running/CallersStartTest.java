package dev.saga.jdbc.running;

import static dev.saga.SagaStatus.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saga.SagaStoreException;
import dev.saga.internal.store.CommitUnknownException;
import dev.saga.internal.store.SagaStore;
import dev.saga.internal.store.Update;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The write that claims a saga once its caller's transaction has committed. No poll finds a saga in these tests. */
class CallersStartTest extends OnEveryDatabase {

    private final AtomicInteger checkpoints = new AtomicInteger();
    private final AtomicInteger reloads = new AtomicInteger();

    @Test
    void oneWriteClaimsTheSagaAndBeginsItsFirstStep() {
        var node = node(reserved(), storeThatLoses(0));

        node.settle(startInTransaction(node), COMPLETED);

        assertThat(seen).containsExactly("reserve");
        assertThat(checkpoints).hasValue(2);
        assertThat(reloads).hasValue(0);
    }

    @Test
    void aLostAnswerAndAnOutageLeaveNoAttemptInDoubt() {
        lease = LONG;
        var node = node(reserved(), storeThatLoses(2));

        node.settle(startInTransaction(node), COMPLETED);

        assertThat(attempts).singleElement().matches(attempt -> attempt.attempt() == 1 && !attempt.inDoubt());
    }

    private String startInTransaction(TestNode<Order> node) {
        return new TransactionTemplate(new JdbcTransactionManager(jdbc.getDataSource()))
                .execute(transaction -> node.start(new Order("o-1", List.of())));
    }

    /** If it is to fail any reads, it first loses the answer to a checkpoint. */
    private SagaStore storeThatLoses(int reads) {
        return (SagaStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {SagaStore.class}, (proxy, method, args) -> {
                    if (method.getName().equals("claim")) {
                        return CompletableFuture.completedFuture(List.of());
                    }
                    if (method.getName().equals("reload") && reloads.incrementAndGet() <= reads) {
                        return CompletableFuture.failedFuture(new SagaStoreException("Away.", null));
                    }
                    if (method.getName().equals("checkpoint") && checkpoints.incrementAndGet() == 1 && reads > 0) {
                        return store.checkpoint((Update) args[0]).thenApply(applied -> {
                            throw new CommitUnknownException("No answer.", null);
                        });
                    }
                    try {
                        return method.invoke(store, args);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
