package io.parley.cluster;

import io.parley.store.Disk;
import io.parley.store.Marker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.ratis.client.api.GroupManagementApi;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.statemachine.impl.BaseStateMachine;

/**
 * Where a node with an empty directory waits. It may be new, or may have lost votes and entries that others rely on,
 * so it takes no part in Raft yet. If every node is empty, they found the cluster. Otherwise it has the cluster drop its
 * name, and then joins as a new node, which votes only once it has caught up.
 */
public final class EmptyNode implements Closeable {
    /** Empty if the node brings its whole list; else it adds only itself. */
    static final String JOINING = "joining";

    private final Path dir;
    private final Membership membership;
    private final Peers peers;
    private final RaftServer server;
    private volatile String status = "is starting";

    /** Starts a Raft server without a group, which is how the other nodes see that this one is empty. */
    public EmptyNode(Path dir, Membership membership) throws IOException {
        this.dir = dir;
        this.membership = membership;
        peers = new Peers(dir, membership);
        Disk.REAL.createDirectory(dir.resolve("raft"));
        Marker.CLUSTER.put(dir);
        server = peers.server().setStateMachine(new BaseStateMachine()).build();
        try {
            server.start();
        } catch (IOException | RuntimeException e) {
            server.close();
            throw peers.cannotStart(dir, e);
        }
    }

    public static boolean isNeeded(Path dir, Membership membership) {
        return !Files.exists(Replica.storageOf(dir)) && membership.addresses().size() > 1;
    }

    /** What the node waits for, worded to follow its name in a sentence. */
    public String status() {
        return status;
    }

    /** Asks the others once. True when the node may start. */
    public boolean admits() throws IOException {
        List<String> silent = new ArrayList<>();
        boolean history = false;
        for (RaftPeer peer : peers.others(peers.listed())) {
            try {
                GroupInfoReply info = peers.ask(List.of(peer), false, client -> {
                            GroupManagementApi groups = client.getGroupManagementApi(peer.getId());
                            return groups.list().getGroupIds().isEmpty()
                                    ? Optional.<GroupInfoReply>empty()
                                    : Optional.of(groups.info(Peers.GROUP));
                        })
                        .orElse(null);
                if (info == null) {
                    continue;
                }
                if (info.getRoleInfoProto().getRole() == RaftProtos.RaftPeerRole.LEADER) {
                    return enter(peer, List.copyOf(info.getGroup().getPeers()));
                }
                history |= info.getLogInfoProto().hasLastEntry()
                        || info.getLogInfoProto().hasLastSnapshot();
            } catch (IOException e) {
                silent.add(peer.getId().toString());
            }
        }
        boolean founds = !history && !membership.joins() && !Files.exists(dir.resolve(JOINING));
        status = "has an empty directory, and waits for "
                + (founds
                        ? "nodes " + silent + ": a new cluster starts once all of its nodes run"
                        : "the other nodes to elect a leader, from which it will catch up");
        return founds && silent.isEmpty();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private boolean enter(RaftPeer leader, List<RaftPeer> members) throws IOException {
        boolean member = members.stream().anyMatch(peers::isSelf);
        if (!member && !membership.joins() && !Files.exists(dir.resolve(JOINING))) {
            status = "is not among the cluster's nodes. Start it with --join";
            return false;
        }
        Disk.REAL.replace(dir.resolve(JOINING), out -> out.writeBytes(membership.joins() ? "" : "again"));
        status = "has an empty directory, and waits for a majority of the other nodes to let it in again";
        SetConfigurationRequest.Arguments without = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(members)
                .setServersInNewConf(peers.others(members))
                .build();
        // Also if it is no member: only a change that has committed proves that.
        return peers.ask(List.of(leader), false, client -> client.admin().setConfiguration(without))
                .isSuccess();
    }
}
