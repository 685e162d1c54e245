package io.parley.cli;

import io.parley.cluster.Membership;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What makes {@code parley server} a node of a cluster. */
final class ClusterOptions {
    @Option(names = "--node", paramLabel = "NAME", description = "This node's name in --cluster.")
    private @Nullable String node;

    @Option(
            names = "--cluster",
            paramLabel = "NAME=HOST:PORT,...",
            description = "The three or five nodes that form one broker, and where they reach each other.")
    private @Nullable String nodes;

    @Option(
            names = "--join",
            description = "On a new directory: ask a running cluster to have the nodes of --cluster from now on.")
    private boolean joins;

    @Option(
            names = "--cluster-key",
            paramLabel = "FILE",
            description =
                    "The secret that all nodes share; or, with --cluster-cert, this node's private key. Needed off loopback.")
    private @Nullable Path key;

    @Option(
            names = "--cluster-cert",
            paramLabel = "FILE",
            description = "This node's certificate chain, as PEM, naming its host.")
    private @Nullable Path certificate;

    @Option(
            names = "--cluster-trust",
            paramLabel = "FILE",
            description = "The certificates of the nodes, or of an authority that signs only theirs.")
    private @Nullable Path trust;

    @Option(
            names = "--cluster-bind",
            paramLabel = "HOST:PORT",
            description =
                    "Where this node listens for the others. By default its own port, on every interface unless all nodes are on loopback.")
    private @Nullable String bind;

    boolean areGiven() {
        return node != null
                || nodes != null
                || joins
                || key != null
                || certificate != null
                || trust != null
                || bind != null;
    }

    Membership membership() {
        try {
            if (node == null || nodes == null) {
                throw new IllegalArgumentException("A node of a cluster needs both --node and --cluster.");
            }
            return new Membership(node, Membership.parse(nodes), joins, key, certificate, trust, bind);
        } catch (IllegalArgumentException e) {
            throw new BrokerException(Errors.BAD_ARGUMENT, String.valueOf(e.getMessage()), e);
        }
    }
}
