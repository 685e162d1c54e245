package io.parley.cluster;

import io.parley.store.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.util.ExitUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node asks the others, outside the Raft protocol itself. Thread-safe. */
final class Peers {
    static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(0x7061726c6579L, 1));
    static final String ADDRESS = "address ";
    static final String HAS_ROOM = "room";

    private static final Logger LOG = LoggerFactory.getLogger(Peers.class);

    final Parameters parameters = new Parameters();
    final RaftProperties properties;
    private final Membership membership;

    /** A use of a client. */
    interface Errand<R> {
        R run(RaftClient client) throws IOException;
    }

    Peers(Path dir, Membership membership) throws IOException {
        this.membership = membership;
        this.properties = RaftSettings.of(dir, membership);
        GrpcTlsConfig tls = NodeTls.of(membership);
        if (tls != null) {
            GrpcConfigKeys.TLS.setConf(parameters, tls);
        }
        ExitUtils.disableSystemExit();
    }

    /** The nodes as {@code --cluster} gives them. */
    List<RaftPeer> listed() {
        return membership.addresses().entrySet().stream()
                .map(each -> RaftPeer.newBuilder()
                        .setId(each.getKey())
                        .setAddress(each.getValue())
                        .build())
                .toList();
    }

    List<RaftPeer> others(Collection<RaftPeer> among) {
        return among.stream().filter(peer -> !isSelf(peer)).toList();
    }

    boolean isSelf(RaftPeer peer) {
        return peer.getId().toString().equals(membership.node());
    }

    /** With one node it tries once; with several it looks for their leader. */
    <R> R ask(Collection<RaftPeer> nodes, boolean leader, Errand<R> errand) throws IOException {
        try (RaftClient client = RaftClient.newBuilder()
                .setProperties(properties)
                .setParameters(parameters)
                .setRaftGroup(RaftGroup.valueOf(GROUP, nodes))
                .setRetryPolicy(
                        leader
                                ? RetryPolicies.retryUpToMaximumCountWithFixedSleep(10, RaftSettings.millis(200))
                                : RetryPolicies.noRetry())
                .build()) {
            return errand.run(client);
        } catch (StatusRuntimeException e) {
            // Ratis lets this escape from calls that manage groups.
            throw GrpcUtil.unwrapException(e);
        }
    }

    /** What a node's {@link RaftStateMachine} answers; empty if it does not. */
    String query(RaftPeer node, String question) {
        try {
            Message answer = ask(
                            List.of(node),
                            false,
                            client -> client.io().sendStaleRead(Message.valueOf(question), -1, node.getId()))
                    .getMessage();
            return answer == null ? "" : answer.getContent().toStringUtf8();
        } catch (IOException | RuntimeException e) {
            LOG.debug("Node {} does not answer.", node.getId(), e);
            return "";
        }
    }

    RaftServer.Builder server() {
        return RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(membership.node()))
                .setProperties(properties)
                .setParameters(parameters);
    }

    StoreException cannotStart(Path dir, Exception failure) {
        Throwable cause = failure;
        boolean unbound = false;
        while (cause.getCause() != null) {
            // gRPC's words. What lies beneath them depends on its transport.
            unbound |= String.valueOf(cause.getMessage()).startsWith("Failed to bind");
            cause = cause.getCause();
        }
        return new StoreException(
                "Node " + membership.node() + " cannot start on port " + membership.bindPort() + " in " + dir + ": "
                        + cause
                        + (unbound
                                ? ". Stop what uses that port, or give --cluster-bind."
                                : ". Mend that cause, unless it is a damaged file." + Replica.IF_DAMAGED),
                failure);
    }
}
