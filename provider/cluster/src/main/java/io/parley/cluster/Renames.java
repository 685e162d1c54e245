package io.parley.cluster;

import static java.util.Objects.requireNonNullElse;

import io.parley.store.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;

/**
 * Syncs Ratis's folder before anything rests on a name in it. Ratis renames its record of a vote into place, and makes
 * new segments, without that, so a power cut could forget either. Thread-safe.
 */
final class Renames implements ServerInterceptor {
    private final Path folder;
    private Set<String> synced = Set.of();

    Renames(Path folder) {
        this.folder = folder;
    }

    synchronized void sync() {
        Set<String> names = names();
        try {
            Disk.REAL.syncDirectory(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        synced = names;
    }

    /** Call before entries count as flushed, so that the name of their segment is durable too. */
    synchronized void syncNewSegments() {
        if (!names().equals(synced)) {
            sync();
        }
    }

    /** Syncs the folder before a vote is sent. */
    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        return next.startCall(
                !call.getMethodDescriptor().getFullMethodName().endsWith("/requestVote")
                        ? call
                        : new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
                            @Override
                            public void sendMessage(A vote) {
                                sync();
                                super.sendMessage(vote);
                            }
                        },
                headers);
    }

    private Set<String> names() {
        return Set.of(requireNonNullElse(folder.toFile().list(), new String[0]));
    }
}
