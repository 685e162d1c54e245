package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.Health;
import io.parley.engine.port.Hop;
import io.parley.engine.port.Request;
import io.parley.engine.port.Story;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Answers the questions of diagnosis, metrics and the console, in turns that do not grow with the number of messages. */
final class Examiner {
    private static final int MAX_DIALOGS = 5000;
    private static final int STEPS_PER_SHELF = 50;

    private final Core core;

    Examiner(Core core) {
        this.core = core;
    }

    /** Without hashes and private keys, though it shows where there is one. */
    Request.Inventory survey() {
        core.access.requireServer();
        return new Request.Inventory(
                core.state.name,
                core.state.catalog.everything().stream()
                        .map(entry -> new Entry(entry.database(), entry.id(), withoutSecret(entry.definition()), null))
                        .toList());
    }

    private static Definition withoutSecret(Definition definition) {
        if (definition instanceof Definition.Login login) {
            return new Definition.Login(
                    login.name(),
                    login.passwordHash().isEmpty() ? "" : "*",
                    login.enabled(),
                    login.controlsServer(),
                    login.certificate());
        } else if (definition instanceof Definition.Certificate certificate && certificate.privateKey() != null) {
            return certificate.withKey("*", certificate.byPassword());
        }
        return definition instanceof Definition.MasterKey ? new Definition.MasterKey("*", null) : definition;
    }

    /** Dials as a send would. A link that nothing else uses closes when idle. */
    Hop probe(Request.Probe request) {
        core.access.requireServer();
        Router.Way way = core.router.route(
                core.state.catalog.requireDatabase(request.database()), request.service(), null, false, 0);
        if (way instanceof Router.Local local) {
            return new Hop(local.database(), null, null, null, null);
        }
        if (!(way instanceof Router.Remote remote)) {
            return new Hop(null, null, null, ((Router.Delayed) way).reason(), null);
        }
        String obstacle = core.transportCatalog.obstacle();
        Link link = request.dials() && obstacle == null ? core.nextHops.linkOf(remote, null) : null;
        if (link != null) {
            obstacle = link.failure;
        } else if (request.dials() && obstacle == null) {
            obstacle = NextHops.notDialledIn(remote);
        }
        return new Hop(null, remote.address(), remote.broker(), obstacle, link == null ? null : link.instance);
    }

    Health health() {
        core.access.requireServerState();
        Map<QueueState, Long> troubledSince = new HashMap<>();
        List<Health.Parked> parked = new ArrayList<>();
        // Those that need an operator come first.
        List<Group> failing = core.state.troubled.stream()
                .filter(group ->
                        requireNonNull(group.trouble).parked() || group.trouble.failures() >= Health.LOUD_FAILURES)
                .toList();
        Stream.of(
                        failing.stream()
                                .filter(group -> requireNonNull(group.trouble).parked()),
                        failing.stream(),
                        core.state.troubled.stream())
                .flatMap(groups -> groups.limit(Health.MAX_ROWS))
                .distinct()
                .limit(Health.MAX_ROWS)
                .forEach(group -> {
                    troubledSince.merge(group.queue, oldestOf(group), Math::min);
                    if (core.access.controls(group.info.database())) {
                        parked.add(new Health.Parked(group.info.database(), core.queries.failing(group)));
                    }
                });
        List<Health.Load> queues = new ArrayList<>();
        long outbound = 0;
        for (Definition.Database each : core.state.catalog.databases()) {
            String database = Kind.DATABASE.key(each.name());
            outbound += core.quotas.outboundOf(database).messages;
            Stream.concat(
                            BuiltIns.of(Kind.QUEUE).values().stream(),
                            core.state.catalog.entries(database, Kind.QUEUE).stream())
                    .forEach(entry -> {
                        QueueState state = core.state.queue(
                                database, Kind.QUEUE.key(entry.definition().name()));
                        if (entry.id() >= Definer.FIRST_OBJECT_ID
                                || core.quotas.of(state).added + state.tally.messages > 0) {
                            queues.add(loadOf(
                                    database,
                                    (Definition.Queue) entry.definition(),
                                    state,
                                    troubledSince.getOrDefault(state, Long.MAX_VALUE)));
                        }
                    });
        }
        return new Health(
                core.nowMillis,
                queues,
                waiting(),
                core.links.all().stream()
                        .limit(Health.MAX_ROWS)
                        .map(core.listings::rowOf)
                        .toList(),
                parked,
                outbound,
                core.state.endpoints.size(),
                Health.Disk.NONE,
                List.of(),
                core.shares.report(),
                failing.size());
    }

    private Health.Load loadOf(String database, Definition.Queue queue, QueueState state, long troubledSince) {
        long oldest = Math.min(troubledSince, state.offers.isEmpty() ? Long.MAX_VALUE : oldestOf(state.offers.first()));
        int readers = state.tasks.size()
                + state.waiters.list().size()
                + state.heldBack.list().size();
        // Messages in a locked group, or a recent receive, show a reader that is not waiting just now.
        boolean listened = readers > 0
                || state.ready > state.offers.size()
                || !state.sieves.isEmpty()
                || state.pacing.isOn()
                || state.receipts > 0
                || core.nowMillis - state.lastConsumedMillis < 60_000;
        return new Health.Load(
                database,
                queue,
                state.tally.load(),
                oldest == Long.MAX_VALUE ? 0 : oldest,
                state.returned,
                readers,
                listened,
                core.topics.describe(database, queue.name()));
    }

    private static long oldestOf(Group group) {
        Lane lane = group.bestLane();
        return lane == null
                ? Long.MAX_VALUE
                : Lane.RECEIVABLE.stream()
                        .map(lane::first)
                        .filter(Objects::nonNull)
                        .mapToLong(Row::timeMillis)
                        .min()
                        .orElse(Long.MAX_VALUE);
    }

    private List<Health.Waiting> waiting() {
        Map<List<Object>, Health.Waiting> found = new LinkedHashMap<>();
        core.transmitter.sending().stream()
                .limit(MAX_DIALOGS)
                .filter(Transmitter::hasWork)
                .forEach(endpoint -> {
                    EndpointInfo info = endpoint.info;
                    List<Object> key = List.of(
                            info.database(), info.service(), info.farService(), info.contract(), info.initiator());
                    Health.Waiting before = found.get(key);
                    long since =
                            requireNonNull(endpoint.lane.first(Shelf.OUTBOUND)).timeMillis();
                    found.put(
                            key,
                            new Health.Waiting(
                                    info.database(),
                                    info.service(),
                                    info.farService(),
                                    info.contract(),
                                    info.initiator(),
                                    info.encrypted(),
                                    before == null ? core.transmitter.status(endpoint) : before.reason(),
                                    endpoint.lane.size(Shelf.OUTBOUND) + (before == null ? 0 : before.messages()),
                                    before == null ? since : Math.min(since, before.oldestMillis())));
                });
        return found.values().stream().limit(Health.MAX_ROWS).toList();
    }

    /** The side with this handle, and the other if it is here too and the caller may read its queue. */
    List<Story> story(Request.GetStory request) {
        Endpoint endpoint = core.state.endpoint(request.handle());
        if (endpoint == null) {
            return List.of();
        }
        return Stream.of(
                        endpoint,
                        core.state.conversations.get(endpoint.addressee().far()))
                .filter(side ->
                        side != null && core.access.mayBrowse(side.info.database(), side.lane.group.info.queue()))
                .map(this::storyOf)
                .toList();
    }

    private Story storyOf(Endpoint endpoint) {
        List<Story.Step> steps = new ArrayList<>();
        endpoint.lane
                .shelves()
                .forEach((shelf, rows) -> rows.stream()
                        .limit(STEPS_PER_SHELF)
                        .forEach(row -> steps.add(new Story.Step(
                                switch (shelf) {
                                    case OUTBOUND -> Story.Place.WAITING_TO_GO;
                                    case SENT -> Story.Place.SENT;
                                    case EARLY -> Story.Place.EARLY;
                                    case RETAINED -> Story.Place.RECEIVED;
                                    default -> Story.Place.IN_QUEUE;
                                },
                                row.sequence(),
                                row.payload().type(),
                                row.timeMillis()))));
        steps.sort(Comparator.comparingLong(Story.Step::atMillis).thenComparingLong(Story.Step::sequence));
        Group group = endpoint.lane.group;
        return new Story(
                endpoint.info.database(),
                core.queries.of(endpoint, false),
                group.info.queue(),
                endpoint.progress.sent(),
                endpoint.progress.received(),
                endpoint.progress.failure(),
                endpoint.info.encrypted(),
                group.owner != null,
                group.trouble == null ? null : core.queries.failing(group),
                steps);
    }
}
