package io.parley.broker;

import static java.util.Objects.requireNonNullElse;

import io.parley.broker.instance.Deployer;
import io.parley.broker.instance.Instance;
import io.parley.broker.instance.Logins;
import io.parley.engine.host.Caller;
import io.parley.protocol.Delivery;
import io.parley.protocol.Execution;
import io.parley.protocol.HeldResources;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.wire.Credentials;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A port to a broker in this process. It has full rights, unless it is a login's. */
final class EmbeddedPort implements Port {
    private final Broker broker;
    private final Caller caller;
    private final Supplier<Port> sharer;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final HeldResources standing = new HeldResources();

    /** The instance that knows this port's claims. */
    private volatile @Nullable Instance claimed;

    EmbeddedPort(Broker broker, Supplier<Port> sharer, Runnable release) {
        this(broker, Caller.LOCAL, sharer, release);
    }

    private EmbeddedPort(Broker broker, Caller caller, Supplier<Port> sharer, Runnable release) {
        this.caller = caller;
        this.broker = broker;
        this.sharer = sharer;
        this.release = release;
    }

    /** Works after close for as long as the broker runs: a transaction manager finishes branches of closed connections. */
    @Override
    public <R> CompletableFuture<R> submit(Request<R> request) {
        Instance instance = running();
        return standing.note(request, () -> instance.submit(caller, request));
    }

    @Override
    public byte[] read(String database, Delivery delivery, int piece) {
        return running().read(delivery.pieces().get(piece));
    }

    @Override
    public byte[] read(Request.GetGroupState request) {
        return running().read(call(request));
    }

    @Override
    public void execute(Execution execution, Consumer<Output> listener) {
        running().sessions().admit(caller, execution, listener).run();
    }

    @Override
    public void cancel(UUID session) {
        running().sessions().cancel(caller, session);
    }

    @Override
    public void deploy(String database, String origin, byte[] file) {
        new Deployer(running(), caller).deploy(database, origin, file, Port::variable);
    }

    @Override
    public UUID instance() {
        return broker.id();
    }

    /** Programs pass whatever their last provider wanted, so a broker without logins checks none. */
    @Override
    public Port shareAs(String user, @Nullable String password) {
        List<Definition> logins = Port.join(running()
                .submit(
                        Caller.LOCAL,
                        new Request.ListDefinitions(Request.NO_TRANSACTION, BuiltIns.MASTER, Kind.LOGIN)));
        return logins.stream()
                        .allMatch(
                                each -> ((Definition.Login) each).passwordHash().isEmpty())
                ? share()
                : shareFor(new Logins(running(), false).admit(0, user, requireNonNullElse(password, "")));
    }

    private Port shareFor(Caller login) {
        Port kept = sharer.get();
        return new EmbeddedPort(broker, login, () -> shareFor(login), kept::close);
    }

    @Override
    public boolean sharesBranches(Port other) {
        return other instanceof EmbeddedPort port && port.broker == broker && port.caller.equals(caller);
    }

    @Override
    public Port as(String user, String password) {
        return new EmbeddedPort(
                broker, new Logins(running(), false).admit(0, user, password), () -> as(user, password), () -> {});
    }

    @Override
    public Port from(String host) {
        return new EmbeddedPort(broker, caller.from(host), () -> from(host), () -> {});
    }

    /** For an owner of the broker that closes it itself. */
    static Port lent(Broker broker) {
        return new EmbeddedPort(broker, () -> lent(broker), () -> {});
    }

    @Override
    public @Nullable Home home() {
        Path directory = broker.directory();
        return directory == null || !caller.equals(Caller.LOCAL) ? null : new DataHome(directory);
    }

    private record DataHome(Path directory) implements Home {
        @Override
        public SSLContext tls(Path keyStore, String password) {
            try {
                return Credentials.serverTls(keyStore, password);
            } catch (IOException | GeneralSecurityException e) {
                throw new BrokerException(
                        Errors.BAD_KEY_FILE,
                        "Cannot use the key in " + keyStore + ": " + e.getMessage()
                                + ". Check its password, or delete it to get a self-signed one.",
                        e);
            }
        }
    }

    @Override
    public long generation() {
        return broker.restarts();
    }

    @Override
    public Port share() {
        return sharer.get();
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            release.run();
        }
    }

    private Instance running() {
        Instance now = broker.instance();
        if (now != claimed) {
            synchronized (this) {
                if (now != claimed) {
                    standing.all().forEach(claim -> now.tell(caller, claim));
                    claimed = now;
                }
            }
        }
        return now;
    }
}
