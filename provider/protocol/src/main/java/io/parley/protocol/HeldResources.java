package io.parley.protocol;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The claims (see {@link Request.Claim}) that a port has made, so that it can make them again when the broker has
 * forgotten them. Thread-safe.
 */
public final class HeldResources {
    private final Map<UUID, Request.Claim<?>> claims = new LinkedHashMap<>();

    /** Submits a request, and notes what it claims or releases. A release counts even if it cannot be sent. */
    public <R> CompletableFuture<R> note(Request<R> request, Supplier<CompletableFuture<R>> submit) {
        if (request instanceof Request.Release release) {
            synchronized (this) {
                claims.remove(release.claim());
            }
        }
        CompletableFuture<R> answer = submit.get();

        if (!(request instanceof Request.Claim<?> claim)) {
            return answer;
        }
        return answer.thenApply(result -> {
            synchronized (this) {
                claims.put(claim.claim(), claim);
            }
            return result;
        });
    }

    public synchronized boolean has(UUID claim) {
        return claims.containsKey(claim);
    }

    /** Oldest first, since a subscription may need its temporary topic. */
    public synchronized List<Request.Claim<?>> all() {
        return List.copyOf(claims.values());
    }
}
