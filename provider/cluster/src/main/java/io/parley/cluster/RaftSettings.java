package io.parley.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up. */
final class RaftSettings {
    /** Long enough for a pause of the garbage collector. An election begins after one to two of these. */
    static final long TIMEOUT_MILLIS = 1000;

    private RaftSettings() {}

    static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }

    static RaftProperties of(Path dir, Membership membership) {
        RaftProperties properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(
                properties, List.of(dir.resolve("raft").toFile()));
        GrpcConfigKeys.Server.setHost(properties, membership.bindHost());
        GrpcConfigKeys.Server.setPort(properties, membership.bindPort());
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
        // Otherwise a node that was frozen for a minute would stop for good.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(365, TimeUnit.DAYS));
        // So that one node can grow to three. Those that join have no list of their own, and so cannot elect each
        // other.
        RaftServerConfigKeys.LeaderElection.setMemberMajorityAdd(properties, true);
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(TIMEOUT_MILLIS));
        // On two cores, composing appends would start a thread for each entry.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
        // Logging metadata would cost a second sync for each commit.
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
