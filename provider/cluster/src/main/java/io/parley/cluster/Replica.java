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
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.ExitUtils;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's Raft server. Thread-safe. */
public final class Replica implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(0x7061726c6579L, 1));
    /** Long enough for a pause of the garbage collector. An election begins after one to two of these. */
    private static final long TIMEOUT_MILLIS = 1000;

    /**
     * A node as the leader sees it.
     *
     * @param lagEntries how much of the leader's log it lacks
     */
    public record Member(String name, String address, boolean leads, boolean reachable, long lagEntries) {}

    private final Path dir;
    private final Membership membership;
    private final Parameters parameters = new Parameters();
    private final Machine machine;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong lastCall = new AtomicLong();
    private long tidiedNanos = System.nanoTime();

    /**
     * Starts it, on a directory that is new, a node's, or {@linkplain #adopt adopted}.
     *
     * @param format the newest records that this node reads
     */
    public Replica(Path dir, Membership membership, int format) throws IOException {
        this.dir = dir;
        this.membership = membership;
        GrpcTlsConfig tls = NodeTls.of(membership);
        if (tls != null) {
            GrpcConfigKeys.TLS.setConf(parameters, tls);
        }
        ExitUtils.disableSystemExit();
        Disk.REAL.createDirectory(dir.resolve("raft"));
        boolean fresh = !Files.exists(storageOf(dir));
        if (fresh && membership.joins()) {
            Disk.REAL.replace(joining(), out -> {});
        }
        Marker.CLUSTER.put(dir);
        FileUtils.deleteFully(dir.resolve("log"));
        machine = new Machine(new Snapshots(dir), format);
        server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(membership.node()))
                .setGroup(RaftGroup.valueOf(GROUP, Files.exists(joining()) ? List.of() : peers()))
                .setOption(fresh ? RaftStorage.StartupOption.FORMAT : RaftStorage.StartupOption.RECOVER)
                .setProperties(properties())
                .setParameters(parameters)
                .setStateMachine(machine)
                .build();
        try {
            server.start();
            division = server.getDivision(GROUP);
        } catch (IOException | RuntimeException e) {
            server.close();
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new StoreException(
                    "Node " + membership.node() + " cannot start on " + membership.host() + ":" + membership.port()
                            + " in " + dir + ": " + cause + ". Check that no other node has that port or directory.",
                    e);
        }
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

    /** For the leader. */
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
                    follower.getLastRpcElapsedTimeMs() < 2 * TIMEOUT_MILLIS,
                    Math.max(0, end - matched[i])));
        }

        return members;
    }

    /** Asks the cluster, once, to take on this node's list. True when there is nothing more to ask. */
    public boolean join() throws IOException {
        if (Files.exists(joining())) {
            RaftClient.Builder builder = RaftClient.newBuilder()
                    .setProperties(properties())
                    .setParameters(parameters)
                    .setRaftGroup(RaftGroup.valueOf(
                            GROUP,
                            peers().stream()
                                    .filter(peer -> !peer.getId().equals(server.getId()))
                                    .toList()))
                    .setRetryPolicy(RetryPolicies.retryUpToMaximumCountWithFixedSleep(10, millis(200)));
            try (RaftClient admin = builder.build()) {
                if (!admin.admin().setConfiguration(peers()).isSuccess()) {
                    return false;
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
            LOG.info("The cluster's nodes are now {}.", membership.addresses().keySet());
        }
        return true;
    }

    /** The newest format that all nodes say they read. One that does not answer counts as 1. */
    public int lowestFormat() {
        List<RaftPeer> others = division.getRaftConf().getAllPeers().stream()
                .filter(peer -> !peer.getId().equals(server.getId()))
                .toList();
        int lowest = machine.format;
        for (RaftPeer peer : others) {
            try (RaftClient asker = RaftClient.newBuilder()
                    .setProperties(properties())
                    .setParameters(parameters)
                    .setRaftGroup(RaftGroup.valueOf(GROUP, peer))
                    .setRetryPolicy(RetryPolicies.noRetry())
                    .build()) {
                Message answer = asker.io()
                        .sendStaleRead(Message.EMPTY, -1, peer.getId())
                        .getMessage();
                String text = answer == null ? "" : answer.getContent().toStringUtf8();
                lowest = Math.min(lowest, text.matches("\\d{1,9}") ? Integer.parseInt(text) : 1);
            } catch (IOException | RuntimeException e) {
                LOG.debug("Node {} does not say which format it reads.", peer.getId(), e);
                return 1;
            }
        }
        return lowest;
    }

    /** Lets another node try. */
    public void stepDown() throws IOException {
        server.transferLeadership(new TransferLeadershipRequest(
                client, server.getId(), GROUP, lastCall.incrementAndGet(), null, TIMEOUT_MILLIS));
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    /** Gives the entry's index once a majority has synced it within its epoch. */
    CompletableFuture<Long> submit(Part part) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server.getId())
                .setGroupId(GROUP)
                .setCallId(lastCall.incrementAndGet())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(part.encode())))
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            return server.submitClientRequestAsync(request)
                    .thenCompose(reply -> reply.isSuccess()
                                    && reply.getMessage().getContent().equals(Machine.IN_EPOCH.getContent())
                            ? CompletableFuture.completedFuture(reply.getLogIndex())
                            : CompletableFuture.failedFuture(requireNonNullElseGet(
                                    reply.getException(), () -> new IOException("another node has taken over"))));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    static Path storageOf(Path dir) {
        return dir.resolve("raft").resolve(GROUP.getUuid().toString());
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
        return dir.resolve("joining");
    }

    private List<RaftPeer> peers() {
        return membership.addresses().entrySet().stream()
                .map(each -> RaftPeer.newBuilder()
                        .setId(each.getKey())
                        .setAddress(each.getValue())
                        .build())
                .toList();
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }

    private RaftProperties properties() {
        RaftProperties properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(
                properties, List.of(dir.resolve("raft").toFile()));
        GrpcConfigKeys.Server.setHost(properties, membership.host());
        GrpcConfigKeys.Server.setPort(properties, membership.port());
        // One batch is in flight at a time, so nothing gathers during a wait.
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, millis(0));
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf("1MB"));
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf("2MB"));
        RaftServerConfigKeys.Log.setQueueByteLimit(properties, SizeInBytes.valueOf("8MB"));
        RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf("2MB"));
        properties.set(RaftServerConfigKeys.Log.Appender.RETRY_POLICY_KEY, "1ms,10, 200ms," + Integer.MAX_VALUE);
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(TIMEOUT_MILLIS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2 * TIMEOUT_MILLIS));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(2 * TIMEOUT_MILLIS));
        // Or a node that was frozen for a minute would stop for good.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(365, TimeUnit.DAYS));
        // So that one node can grow to three. Those that join have no list of their own, and so cannot elect each
        // other.
        RaftServerConfigKeys.LeaderElection.setMemberMajorityAdd(properties, true);
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(TIMEOUT_MILLIS));
        // On two cores that would start a thread for each entry.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
        // It would cost a second sync for each commit.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf("8MB"));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, 1);
        return properties;
    }
}
