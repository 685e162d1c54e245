package io.parley.broker.instance;

import static java.util.Objects.requireNonNull;

import io.parley.broker.storage.Threads;
import io.parley.engine.host.Caller;
import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.client.ClientCodec;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Limits;
import io.parley.sql.value.Values;
import io.parley.wire.PeerLink;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection's scripts. Each has a thread, since it may wait, and stops while its client has not fetched its output. */
final class RemoteScripts {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteScripts.class);
    private static final int MAX_RUNNING = 16;

    private final Instance instance;
    private final Caller caller;
    private final PeerLink link;
    private final BiConsumer<Long, Supplier<byte[]>> reply;
    private final Semaphore running = new Semaphore(MAX_RUNNING);
    private final ByteArrayOutputStream text = new ByteArrayOutputStream(0);
    private final Map<UUID, Backlog> backlogs = new ConcurrentHashMap<>();
    private @Nullable BrokerException refusal;

    RemoteScripts(Instance instance, Caller caller, PeerLink link, BiConsumer<Long, Supplier<byte[]>> reply) {
        this.instance = instance;
        this.caller = caller;
        this.link = link;
        this.reply = reply;
    }

    void run(ClientFrame.Run run) {
        if (text.size() + run.piece().length > Limits.SCRIPT_SIZE) {
            throw new FormatException("a script is over the limit of " + Limits.SCRIPT_SIZE + " bytes");
        }
        if (refusal == null && (!run.last() || run.deployment() != null)) {
            requireControl(run);
        }
        if (refusal == null) {
            text.writeBytes(run.piece());
        }
        if (run.last()) {
            byte[] whole = text.toByteArray();
            BrokerException refused = refusal;
            text.reset();
            refusal = null;
            if (refused != null) {
                refuse(run.id(), refused);
            } else if (backlogs.size() < MAX_RUNNING && running.tryAcquire()) {
                start(run, whole);
            } else {
                link.close("The client runs more than " + MAX_RUNNING + " scripts at once.");
            }
        }
    }

    void fetch(ClientFrame.Fetch fetch) {
        Backlog backlog = backlogs.get(fetch.session());
        if (backlog == null) {
            throw new FormatException("it fetched from a script that is not running");
        }
        backlog.ask(fetch.id());
    }

    void end() {
        instance.sessions().disconnected(caller);
        backlogs.values().forEach(Backlog::abandon);
    }

    /** Only a login that controls the database can make the broker hold a long script. */
    private void requireControl(ClientFrame.Run run) {
        try {
            Port.join(instance.submit(caller, new Request.RequireControl(run.database())));
        } catch (BrokerException e) {
            refusal = run.last()
                    ? e
                    : new BrokerException(e.number(), "A batch of more than 256 KiB needs CONTROL. " + e.getMessage());
        }
    }

    private void start(ClientFrame.Run run, byte[] whole) {
        Runnable script;
        try {
            script = run.deployment() == null
                    ? admit(run.id(), ClientCodec.EXECUTIONS.read(new ByteReader(whole)))
                    : () -> deploy(run, whole);
        } catch (BrokerException e) {
            running.release();
            refuse(run.id(), e);
            return;
        }
        Threads.start("parley-script", () -> {
            try {
                script.run();
            } catch (BrokerException e) {
                refuse(run.id(), e);
            } catch (RuntimeException | Error e) {
                LOG.error("A client's script failed.", e);
                link.close("The script failed; the broker's log has the details.");
            } finally {
                running.release();
            }
        });
    }

    private Runnable admit(long id, Execution execution) {
        Backlog backlog = new Backlog(execution.session());
        Runnable script = instance.sessions().admit(caller, execution, backlog::add);
        backlogs.put(execution.session(), backlog);
        backlog.ask(id);
        return script;
    }

    private void deploy(ClientFrame.Run run, byte[] file) {
        ClientFrame.Deployment deployment = requireNonNull(run.deployment());
        Map<String, String> variables = new HashMap<>();
        deployment.variables().forEach(variable -> variables.put(variable.name(), variable.value()));
        new Deployer(instance, caller).deploy(run.database(), deployment.origin(), file, variables::get);
        reply.accept(run.id(), () -> new byte[0]);
    }

    private void refuse(long id, BrokerException failure) {
        reply.accept(id, () -> {
            throw failure;
        });
    }

    /** Output that waits to be fetched. */
    private final class Backlog {
        private final UUID session;
        private List<Output> outputs = new ArrayList<>();
        private long bytes;
        private long asker;
        private boolean abandoned;

        Backlog(UUID session) {
            this.session = session;
        }

        synchronized void add(Output output) {
            awaitWhile(() -> bytes > Limits.PIECE_BYTES);
            if (!abandoned) {
                outputs.add(output);
                bytes += 64
                        + (output instanceof Output.Notice notice
                                ? notice.text().length()
                                : output instanceof Output.Values row
                                        ? row.cells().stream()
                                                .mapToLong(cell ->
                                                        Values.weight(cell.text()) + Values.weight(cell.bytes()))
                                                .sum()
                                        : 1024);
                ask(asker);
            }
            if (output instanceof Output.Confirm) {
                // The client fetches again only once it has handled that.
                awaitWhile(() -> asker == 0);
            }
        }

        private synchronized void awaitWhile(BooleanSupplier condition) {
            while (condition.getAsBoolean() && !abandoned) {
                try {
                    wait();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    abandoned = true;
                }
            }
        }

        synchronized void ask(long id) {
            asker = outputs.isEmpty() ? id : 0;
            notifyAll();
            if (id != 0 && !outputs.isEmpty()) {
                reply.accept(id, () -> ClientCodec.OUTPUTS.encode(take()));
            }
        }

        synchronized void abandon() {
            abandoned = true;
            notifyAll();
        }

        private synchronized ClientFrame.Outputs take() {
            List<Output> taken = outputs;
            outputs = new ArrayList<>();
            bytes = 0;
            notifyAll();
            if (taken.stream().anyMatch(Output.Ended.class::isInstance)) {
                backlogs.remove(session, this);
            }
            return new ClientFrame.Outputs(taken);
        }
    }
}
