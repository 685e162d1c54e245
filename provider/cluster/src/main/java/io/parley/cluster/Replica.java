package io.parley.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.parley.store.Disk;
import io.parley.store.Marker;
import io.parley.store.StoreException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's Raft server. Thread-safe. */
public final class Replica implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    static final String IF_DAMAGED =
            " For damage, check that the other nodes are sound, empty this one's directory, and start it again: it fetches everything from them.";

    /**
     * A node as the leader sees it.
     *
     * @param lagEntries how much of the leader's log it lacks
     */
    public record Member(String name, String address, boolean leads, boolean reachable, long lagEntries) {}

    private final Path dir;
    private final Membership membership;
    private final Peers peers;
    private final RaftStateMachine machine;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final Succession succession = new Succession();
    private final ClientId client = ClientId.randomId();
    private final AtomicLong lastCall = new AtomicLong();
    private long tidiedNanos = System.nanoTime();

    /**
     * Starts it, on a directory that has passed the {@link EmptyNode}, a node's, or {@linkplain #adopt adopted}.
     *
     * @param format the newest records that this node reads
     * @param address where it serves the clients that others send to it; empty if nowhere
     * @param hasRoom whether its disk could take a leader's sends
     */
    public Replica(Path dir, Membership membership, int format, String address, BooleanSupplier hasRoom)
            throws IOException {
        this.dir = dir;
        this.membership = membership;
        peers = new Peers(dir, membership);
        Disk.REAL.createDirectory(dir.resolve("raft"));
        boolean fresh = !Files.exists(storageOf(dir));
        try {
            LogFiles.prepare(dir);
        } catch (StoreException e) {
            throw e.isDamage() ? new StoreException(e.finding() + IF_DAMAGED, e) : e;
        }
        Marker.CLUSTER.put(dir);
        FileUtils.deleteFully(dir.resolve("log"));
        Renames renames = new Renames(storageOf(dir).resolve("current"));
        GrpcConfigKeys.Server.setServicesCustomizer(
                peers.parameters, (builder, types) -> builder.intercept(renames).intercept(succession));
        machine = new RaftStateMachine(new Snapshots(dir), format, address, renames, hasRoom);
        server = peers.server()
                .setGroup(RaftGroup.valueOf(
                        Peers.GROUP, Files.exists(dir.resolve(EmptyNode.JOINING)) ? List.of() : peers.listed()))
                .setOption(fresh ? RaftStorage.StartupOption.FORMAT : RaftStorage.StartupOption.RECOVER)
                .setStateMachine(machine)
                .build();
        try {
            server.start();
            division = server.getDivision(Peers.GROUP);
            Disk.REAL.syncDirectory(storageOf(dir));
            Disk.REAL.syncDirectory(dir.resolve("raft"));
        } catch (IOException | RuntimeException e) {
            server.close();
            throw peers.cannotStart(dir, e);
        }
        succession.start(division);
    }

    /** Makes a single instance's checkpoint, which must cover all of its log, the start of a cluster's history. */
    public static void adopt(Path dir, long position) throws IOException {
        Snapshots snapshots = new Snapshots(dir);
        snapshots.load();
        snapshots.keep(TermIndex.valueOf(0, position));
    }

    /** False once Ratis has stopped, as after a failed write. */
    public boolean isAlive() {
        return division.getInfo().isAlive() && !machine.isStuck();
    }

    public boolean wasRemoved() {
        return !Files.exists(joining())
                && !division.getInfo().isAlive()
                && division.getRaftConf().getPeer(server.getId()) == null;
    }

    /** Call often, on one thread. Ratis leaves a snapshot behind whose transfer was cut short. */
    public void tidy() throws IOException {
        if (System.nanoTime() - tidiedNanos > TimeUnit.SECONDS.toNanos(10)) {
            tidiedNanos = System.nanoTime();
            machine.snapshots.dropAbandoned();
        }
    }

    /** The term in which this node leads, or else 0. */
    public long leadingTerm() {
        DivisionInfo info = division.getInfo();
        long term = info.getCurrentTerm();
        return info.isLeaderReady() ? term : 0;
    }

    public @Nullable String leader() {
        RaftPeerId leader = division.getInfo().getLeaderId();
        return leader == null ? null : leader.toString();
    }

    /** Asks another node that leads where it serves. Empty if there is none, or it does not say. */
    public String addressOfLeader() {
        RaftPeerId id = division.getInfo().getLeaderId();
        RaftPeer peer = id == null || id.equals(server.getId())
                ? null
                : division.getRaftConf().getPeer(id);
        String answer = peer == null ? "" : peers.query(peer, Peers.ADDRESS);
        return answer.startsWith(Peers.ADDRESS) ? answer.substring(Peers.ADDRESS.length()) : "";
    }

    /** Sets the store's files, which must be closed, to the latest snapshot. Null while one is being installed. */
    public @Nullable RaftLog openLog(boolean leads) throws IOException {
        synchronized (machine.snapshots) {
            if (machine.generation() % 2 != 0) {
                return null;
            }
            machine.snapshots.restore();
            return new RaftLog(this, machine, dir, leads);
        }
    }

    /** The nodes of the cluster. Call it on the leader. */
    public List<Member> members() {
        // One that is still catching up to join has no vote.
        return everyone().stream()
                .filter(member -> division.getRaftConf().getPeer(RaftPeerId.valueOf(member.name())) != null)
                .sorted(Comparator.comparing(Member::name))
                .toList();
    }

    /** Whether a follower has yet to get past the latest snapshot, and the disk has room to wait for that. */
    boolean isCatchingUp() {
        SnapshotInfo latest = machine.getLatestSnapshot();
        long end = division.getRaftLog().getNextIndex() - 1;
        return latest != null
                && dir.toFile().getUsableSpace() > (2L << 30)
                && everyone().stream()
                        .anyMatch(member -> member.reachable && end - member.lagEntries < latest.getIndex());
    }

    private List<Member> everyone() {
        List<ServerRpcProto> followers =
                division.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        long[] matched = requireNonNullElse(division.getInfo().getFollowerMatchIndices(), new long[0]);
        long end = division.getRaftLog().getNextIndex() - 1;
        List<Member> members = new ArrayList<>(
                List.of(new Member(membership.node(), membership.host() + ":" + membership.port(), true, true, 0)));
        for (int i = 0; i < Math.min(followers.size(), matched.length); i++) {
            ServerRpcProto follower = followers.get(i);
            members.add(new Member(
                    follower.getId().getId().toStringUtf8(),
                    follower.getId().getAddress(),
                    false,
                    follower.getLastRpcElapsedTimeMs() < 2 * RaftSettings.TIMEOUT_MILLIS,
                    Math.max(0, end - matched[i])));
        }

        return members;
    }

    /** Call often, on one thread: asks the cluster to take this node on if it has yet to, and answers a backup. */
    public void runErrands() throws IOException {
        if (Files.exists(joining())) {
            boolean alone = Files.size(joining()) > 0;
            SetConfigurationRequest.Arguments change = SetConfigurationRequest.Arguments.newBuilder()
                    .setMode(
                            alone ? SetConfigurationRequest.Mode.ADD : SetConfigurationRequest.Mode.SET_UNCONDITIONALLY)
                    .setServersInNewConf(peers.listed().stream()
                            .filter(peer -> !alone || peers.isSelf(peer))
                            .toList())
                    .build();
            try {
                if (!peers.ask(
                                peers.others(peers.listed()),
                                true,
                                client -> client.admin().setConfiguration(change))
                        .isSuccess()) {
                    return;
                }
            } catch (IOException e) {
                throw new StoreException(
                        "The cluster has not taken on the new list of nodes ("
                                + e.getClass().getSimpleName()
                                + "). Check that every new node and a majority of the others run, with the same key.",
                        e);
            }
            Files.delete(joining());
            Disk.REAL.syncDirectory(dir);
            LOG.info("Node {} has caught up, and votes.", membership.node());
        }
        LogFiles.answerBackup(dir, this);
    }

    /** The newest format that all nodes say they read. One that does not answer counts as 1. */
    public int lowestFormat() {
        int lowest = machine.format;
        for (RaftPeer peer : peers.others(division.getRaftConf().getAllPeers())) {
            String text = lowest == 1 ? "" : peers.query(peer, "");
            lowest = Math.min(lowest, text.matches("\\d{1,9}") ? Integer.parseInt(text) : 1);
        }
        return lowest;
    }

    /** Gives the lead to a follower that is reachable and has room. Returns its name, or null if there is none. */
    public @Nullable String handOver() throws IOException {
        for (Member member : members().stream()
                .filter(each -> !each.leads && each.reachable)
                .sorted(Comparator.comparingLong(Member::lagEntries))
                .toList()) {
            RaftPeer peer = division.getRaftConf().getPeer(RaftPeerId.valueOf(member.name));
            if (peer != null
                    && peers.query(peer, Peers.HAS_ROOM).equals(Peers.HAS_ROOM)
                    && server.transferLeadership(new TransferLeadershipRequest(
                                    client,
                                    server.getId(),
                                    Peers.GROUP,
                                    lastCall.incrementAndGet(),
                                    peer.getId(),
                                    3 * RaftSettings.TIMEOUT_MILLIS))
                            .isSuccess()) {
                return member.name;
            }
        }
        return null;
    }

    /** Has the leader commit an entry, waits until this node has it too, and returns its index. */
    long catchUp() throws IOException {
        Message probe = Message.valueOf(UnsafeByteOperations.unsafeWrap(
                BatchPart.empty(BatchPart.PROBE, 0).encode()));
        long index = peers.ask(
                        division.getRaftConf().getAllPeers(),
                        true,
                        asker -> asker.io().send(probe))
                .getLogIndex();
        for (long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(10);
                committedIndex() < index;
                LockSupport.parkNanos(20_000_000)) {
            if (System.nanoTime() - endNanos > 0) {
                throw new StoreException("A backup waits for this node to catch up.");
            }
        }
        return index;
    }

    /** Lets another node try. */
    public void stepDown() throws IOException {
        server.transferLeadership(new TransferLeadershipRequest(
                client, server.getId(), Peers.GROUP, lastCall.incrementAndGet(), null, RaftSettings.TIMEOUT_MILLIS));
    }

    @Override
    public void close() throws IOException {
        boolean sound = isAlive();
        succession.close();
        server.close();
        if (sound) {
            LogFiles.closed(dir);
        }
    }

    /** Gives the entry's index once a majority has synced it within its epoch. */
    CompletableFuture<Long> submit(BatchPart part) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server.getId())
                .setGroupId(Peers.GROUP)
                .setCallId(lastCall.incrementAndGet())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(part.encode())))
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            return server.submitClientRequestAsync(request)
                    .thenCompose(reply -> reply.isSuccess()
                                    && reply.getMessage().getContent().equals(RaftStateMachine.IN_EPOCH.getContent())
                            ? CompletableFuture.completedFuture(reply.getLogIndex())
                            : CompletableFuture.failedFuture(requireNonNullElseGet(
                                    reply.getException(), () -> new IOException("another node has taken over"))));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    static Path storageOf(Path dir) {
        return dir.resolve("raft").resolve(Peers.GROUP.getUuid().toString());
    }

    long committedIndex() {
        return division.getInfo().getLastAppliedIndex();
    }

    LogEntryProto entry(long index) throws IOException {
        LogEntryProto entry = division.getRaftLog().get(index);
        if (entry == null) {
            throw new StoreException(
                    "The Raft log in " + dir + " lacks entry " + index + ". If that lasts, replace this node.");
        }
        return entry;
    }

    @Nullable
    TermIndex termIndex(long index) {
        return division.getRaftLog().getTermIndex(index);
    }

    private Path joining() {
        return dir.resolve(EmptyNode.JOINING);
    }
}
