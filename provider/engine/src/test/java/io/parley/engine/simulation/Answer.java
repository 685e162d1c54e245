package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.Reply;
import io.parley.protocol.error.BrokerException;
import java.util.function.Consumer;

/** The answer to a request, once it has come. */
public final class Answer<R> implements Reply<R> {
    private final Consumer<R> onSuccess;
    private R result;
    private BrokerException failure;

    Answer(Consumer<R> onSuccess) {
        this.onSuccess = onSuccess;
    }

    @Override
    public void succeed(R value) {
        assertThat(isDone()).as("answered twice").isFalse();
        result = value;
        onSuccess.accept(value);
    }

    @Override
    public void fail(BrokerException refusal) {
        assertThat(isDone()).as("answered twice").isFalse();
        failure = refusal;
    }

    public boolean isDone() {
        return result != null || failure != null;
    }

    /** The error number, or 0. */
    public int error() {
        return failure == null ? 0 : failure.number();
    }

    public R get() {
        if (failure != null) {
            throw failure;
        }
        assertThat(result).as("the answer to a request that should not wait").isNotNull();
        return result;
    }
}
