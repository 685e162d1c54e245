package io.parley.broker;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Check;
import io.parley.engine.Check.Verdict;
import io.parley.engine.Engine;
import io.parley.engine.Host;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.link.Frame;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Content;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.store.Store;
import io.parley.store.StoreSettings;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a broker, from recovery to its close or first failure. Thread-safe. */
final class Instance implements Host, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Instance.class);

    private final Storage storage;
    private final Writer writer;
    private final Validator validator = new Validator();
    private final Warnings warnings = new Warnings(LOG::warn);
    private final ThreadPoolExecutor helper = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> Threads.create("parley-helper", task),
            new ThreadPoolExecutor.DiscardPolicy());
    private final Thread clock;
    private final Engine engine;
    private @Nullable Network network;

    /** Takes over the storage, and closes it if it cannot start. */
    Instance(Storage storage, BrokerOptions options, Consumer<Throwable> onFailure) {
        this.storage = storage;
        engine = new Engine(this, options.settings(), 1 + (new SecureRandom().nextLong() >>> 2));
        writer = new Writer(engine, storage, onFailure);
        clock = Threads.create("parley-clock", () -> writer.guard(writer::keepTime));
        try {
            start(options);
        } catch (IOException | RuntimeException e) {
            close();
            throw e instanceof BrokerException refusal
                    ? refusal
                    : new BrokerException(
                            Errors.STORAGE,
                            "The broker in " + options.directory() + " cannot start: "
                                    + (e.getMessage() == null ? e : e.getMessage()),
                            e);
        }
    }

    static Storage storageFor(BrokerOptions options) {
        try {
            return options.directory() == null
                    ? new MemoryStorage()
                    : new DiskStorage(Store.open(options.directory(), StoreSettings.defaults()));
        } catch (IOException e) {
            throw new BrokerException(Errors.STORAGE, String.valueOf(e.getMessage()), e);
        }
    }

    UUID id() {
        return engine.instance();
    }

    Validator validator() {
        return validator;
    }

    /** A send is validated here, on its sender's thread. */
    <R> CompletableFuture<R> submit(Request<R> request) {
        Verdict verdict = null;
        if (request instanceof Request.Send send
                && !send.type().equals(BuiltIns.DEFAULT)
                && send.content().length <= Limits.MESSAGE_BYTES) {
            Check check = writer.check(any -> engine.checkFor(send));
            verdict = check == null ? null : validator.validate(check, Content.decode(send.content()));
        }
        return writer.submit(request, verdict);
    }

    Content read(long body) {
        try {
            byte[] content = body == 0 ? new byte[0] : storage.read(body);
            if (content == null) {
                throw new BrokerException(Errors.MESSAGE_GONE, "The message was removed while it was being read.");
            }
            return Content.decode(content);
        } catch (IOException e) {
            throw new BrokerException(Errors.STORAGE, String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public UUID newId() {
        return UUID.randomUUID();
    }

    @Override
    public boolean lowOnSpace() {
        return storage.lowOnSpace();
    }

    @Override
    public void bodyStored(long body, byte[] content) {
        storage.put(body, content);
    }

    @Override
    public void bodyFreed(long body) {
        storage.free(body);
    }

    @Override
    public void check(long body, Check check) {
        helper.execute(() -> {
            Verdict verdict;
            try {
                verdict = validator.validate(check, read(body));
            } catch (BrokerException e) {
                verdict = new Verdict(check, e.getMessage());
            }
            Verdict result = verdict;
            writer.run(false, (any, nowMillis) -> engine.checked(nowMillis, body, result));
        });
    }

    @Override
    public void dial(String address) {
        if (network == null) {
            String reason = "A broker in memory has no certificate, so opens no links. Use file:DIR.";
            helper.execute(() -> writer.run(false, (any, nowMillis) -> engine.dialFailed(nowMillis, address, reason)));
        } else {
            network.dial(address);
        }
    }

    @Override
    public void hangUp(long link) {
        requireNonNull(network).hangUp(link);
    }

    @Override
    public void transmit(long link, Frame frame, long body) {
        requireNonNull(network).transmit(link, frame, body);
    }

    @Override
    public void warn(String text) {
        warnings.add(text, System.currentTimeMillis(), helper);
    }

    @Override
    public void close() {
        writer.close();
        if (network != null) {
            network.close();
        }
        Threads.join(clock);
        helper.shutdown();
        storage.close();
        writer.stop("The broker is closed.");
    }

    private void start(BrokerOptions options) throws IOException {
        storage.recover(engine);
        if (options.directory() != null) {
            network = new Network(options.directory().resolve("certs"), writer, storage, validator);
        }
        writer.run(false, Engine::start);
        storage.start(writer);
        clock.start();
        Port.join(writer.submit(new Request.Count(), null));
        if (network != null && options.listen() != null) {
            network.listen(options.listen());
        }
    }
}
