package io.parley.engine;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.ErrorBody;
import java.util.List;

/** Wires the engine's parts together, and holds the time of the present turn. */
final class Core {
    final Host host;
    final Settings settings;
    final State state;
    final Alarms alarms = new Alarms();
    final Agenda agenda = new Agenda(this);
    final Ledger ledger = new Ledger(this);
    final Applier applier = new Applier(this);
    final Requests requests = new Requests(this);
    final Waiters waiters = new Waiters(this);
    final Locks locks = new Locks(this);
    final Transactions transactions;
    final Borrowing borrowing = new Borrowing(this);
    final Branches branches = new Branches(this);
    final Staging staging = new Staging(this);
    final Performer performer = new Performer(this);
    final Conversations conversations = new Conversations(this);
    final Sends sends = new Sends(this);
    final Receives receives = new Receives(this);
    final Groups groups = new Groups(this);
    final Poison poison = new Poison(this);
    final Lifecycle lifecycle = new Lifecycle(this);
    final Retirement retirement = new Retirement(this);
    final DeadLetters deadLetters = new DeadLetters(this);
    final Router router = new Router(this);
    final Transmitter transmitter = new Transmitter(this);
    final Links links = new Links(this);
    final Arrivals arrivals = new Arrivals(this);
    final Admission admission = new Admission(this);
    final Definer definer = new Definer(this);
    final DefinitionEffects effects = new DefinitionEffects(this);
    final Queries queries = new Queries(this);
    final Listings listings = new Listings(this);
    final Examiner examiner = new Examiner(this);
    final Tracer trace = new Tracer(this);
    final Quotas quotas = new Quotas(this);
    final Shares shares = new Shares(this);
    final Suspects suspects = new Suspects(this);
    final Replies replies = new Replies(this);
    final Holders holders = new Holders(this);
    final Deployments deployments = new Deployments(this);
    final Damage damage = new Damage(this);
    final Deliveries deliveries = new Deliveries(this);
    final Access access = new Access(this);
    final Callers callers = new Callers(this);
    final Claims claims = new Claims(this);
    final Topics topics = new Topics(this);
    final Selections selections = new Selections(this);
    final Deadlines deadlines = new Deadlines(this);
    final Leases leases = new Leases(this);
    final Bodies bodies = new Bodies(this);
    final Activations activations = new Activations(this);
    final Notifications notifications = new Notifications(this);
    final Heuristics heuristics = new Heuristics(this);
    final Joins joins = new Joins(this);
    final Formats formats = new Formats(this);
    final Switchboard switchboard = new Switchboard(this);
    final History history = new History(this);
    final Circuits circuits = new Circuits(this);
    final Forwarder forwarder = new Forwarder(this);
    final NextHops nextHops = new NextHops(this);
    final Answers answers = new Answers(this);
    final Assemblies assemblies = new Assemblies(this);
    final Secrecy secrecy = new Secrecy(this);
    final Challenges challenges = new Challenges(this);
    final DynamicRouting dynamicRouting = new DynamicRouting(this);
    final TransportCatalog transportCatalog = new TransportCatalog(this);

    long nowMillis;
    long turn;
    long startedMillis;

    /** Whose request is running; the broker's own process in between. */
    Caller caller = Caller.LOCAL;

    Core(Host host, Settings settings, long firstTransaction) {
        this.host = host;
        this.settings = settings;
        this.state = new State(host);
        this.transactions = new Transactions(this, firstTransaction);
    }

    /** Records a change and applies it. */
    void emit(Change change) {
        ledger.add(change);
        applier.apply(change);
    }

    void emit(Endpoint endpoint, Progress progress) {
        emit(new Change.EndpointProgressed(endpoint.handle(), progress));
    }

    Payload store(byte[] content, String type) {
        return new Payload(bodies.store(content, List.of()), content.length, type);
    }

    Payload store(ErrorBody error) {
        return store(error.toContent().encode(), BuiltIns.ERROR);
    }

    void addRow(Lane lane, Shelf shelf, Payload payload, long sequence, int priority) {
        emit(new Change.RowAdded(lane.id, shelf, new Row(state.stamp + 1, payload, sequence, nowMillis, priority, 0)));
    }

    void addRow(Endpoint endpoint, Shelf shelf, Payload payload, long sequence) {
        addRow(endpoint.lane, shelf, payload, sequence, endpoint.info.priority());
    }

    void clear(Lane lane, Shelf shelf) {
        if (lane.size(shelf) > 0) {
            emit(new Change.ShelfCleared(lane.id, shelf));
        }
    }
}
