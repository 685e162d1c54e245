package io.parley.cluster;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Collection;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.util.NetUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Begins an election without Ratis's timeout when the leader's process is gone: its stream has ended, and its port is
 * closed. Followers that have seen this agree on one candidate by Raft's pre-vote, so one that has lost the leader alone
 * deposes nobody. A pre-vote binds no one, and the election itself is Ratis's own. Thread-safe.
 */
final class Succession implements ServerInterceptor {
    private static final Logger LOG = LoggerFactory.getLogger(Succession.class);
    private static final int PROBE_MILLIS = 200;
    private static final long CANVASS_MILLIS = 20;
    private static final long REHEARSAL_MILLIS = 2000;

    private final Semaphore endedStreams = new Semaphore(0);
    private volatile boolean closed;

    /** The term whose leader this node knows to be gone, or else 0. */
    private volatile long vacantTerm;

    void start(RaftServer.Division division) {
        Thread thread = new Thread(() -> watch(division), "parley-succession");
        thread.setDaemon(true);
        thread.start();
    }

    void close() {
        closed = true;
        endedStreams.release();
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        String method = call.getMethodDescriptor().getFullMethodName();
        if (method.endsWith("/requestVote")) {
            return new Ballot<>(call).start(headers, next);
        }
        ServerCall.Listener<Q> listener = next.startCall(call, headers);
        return !method.endsWith("/appendEntries")
                ? listener
                : new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(listener) {
                    @Override
                    public void onCancel() {
                        endedStreams.release();
                        super.onCancel();
                    }

                    @Override
                    public void onComplete() {
                        endedStreams.release();
                        super.onComplete();
                    }
                };
    }

    /** Ratis refuses a pre-vote while it has lately heard from a leader. This grants it if that leader is gone. */
    static RequestVoteReplyProto reconsider(
            RequestVoteRequestProto request, RequestVoteReplyProto reply, long vacantTerm) {
        if (!request.getPreVote()
                || vacantTerm == 0
                || request.getCandidateTerm() != vacantTerm
                || reply.getTerm() != vacantTerm) {
            return reply;
        }
        return isAhead(request, reply)
                ? reply.toBuilder()
                        .setServerReply(reply.getServerReply().toBuilder().setSuccess(true))
                        .build()
                : reply;
    }

    /** Whether the candidate has the longer log or, so that two do not split the vote, an equal one and the lower name. */
    private static boolean isAhead(RequestVoteRequestProto request, RequestVoteReplyProto reply) {
        RaftRpcRequestProto names = request.getServerRequest();
        int lead =
                TermIndex.valueOf(request.getCandidateLastEntry()).compareTo(TermIndex.valueOf(reply.getLastEntry()));
        int order = names.getRequestorId()
                .toStringUtf8()
                .compareTo(names.getReplyId().toStringUtf8());
        return lead > 0 || (lead == 0 && order < 0);
    }

    /** Ratis by itself may grant the pre-votes of two candidates, so the one that asks checks its lead too. */
    static boolean supports(RequestVoteRequestProto request, RequestVoteReplyProto reply) {
        return reply.getServerReply().getSuccess()
                && reply.getTerm() == request.getCandidateTerm()
                && isAhead(request, reply);
    }

    /** A frozen process still has its port, and a lost machine answers nothing. A proxy accepts, and then hangs up. */
    static boolean isClosed(InetSocketAddress port) {
        try (Socket socket = new Socket()) {
            socket.connect(port, PROBE_MILLIS);
            socket.setSoTimeout(PROBE_MILLIS);
            try {
                return socket.getInputStream().read() < 0;
            } catch (SocketException reset) {
                return true;
            }
        } catch (IOException e) {
            return e instanceof ConnectException;
        }
    }

    private void watch(RaftServer.Division division) {
        while (!closed) {
            try {
                if (endedStreams.tryAcquire(REHEARSAL_MILLIS, TimeUnit.MILLISECONDS)) {
                    endedStreams.drainPermits();
                    investigate(division);
                } else {
                    rehearse(division);
                }
            } catch (IOException | RuntimeException e) {
                LOG.debug("The election is left to its timeout.", e);
            } catch (InterruptedException e) {
                return;
            } finally {
                vacantTerm = 0;
            }
        }
    }

    /**
     * Followers have nothing else to say to each other, and a first call, with its TLS handshake, takes longer than the
     * rest of an election. This one claims an empty log, so it is refused.
     */
    private static void rehearse(RaftServer.Division division) {
        RaftPeerId leader = division.getInfo().getLeaderId();
        for (RaftPeer voter : division.getRaftConf().getCurrentPeers()) {
            RaftPeerId id = voter.getId();
            if (leader != null
                    && division.getInfo().isFollower()
                    && !id.equals(leader)
                    && !id.equals(division.getId())) {
                ask(division, id, preVote(division.getId(), id, 0, TermIndex.valueOf(0, 0)));
            }
        }
    }

    /** Goes on until Ratis's timeout takes over, since a leader that stops in order closes its port last. */
    private void investigate(RaftServer.Division division) throws IOException, InterruptedException {
        DivisionInfo info = division.getInfo();
        long term = info.getCurrentTerm();
        RaftPeerId leaderId = info.getLeaderId();
        RaftPeer leader = leaderId == null ? null : division.getRaftConf().getPeer(leaderId);
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(RaftSettings.TIMEOUT_MILLIS);
        while (leader != null
                && !closed
                && info.isFollower()
                && info.getCurrentTerm() == term
                && System.nanoTime() - endNanos < 0) {
            if (vacantTerm == 0 && !isClosed(NetUtils.createSocketAddr(leader.getAddress()))) {
                Thread.sleep(PROBE_MILLIS);
                continue;
            }
            vacantTerm = term;
            TermIndex last = division.getRaftLog().getLastEntryTermIndex();
            if (last != null && isChosen(division, leader, term, last)) {
                LOG.info("Node {} is gone, so node {} calls an election.", leaderId, division.getId());
                // As if the leader had handed over. Ratis refuses this if a later term has begun meanwhile.
                division.getRaftServer()
                        .startLeaderElection(StartLeaderElectionRequestProto.newBuilder()
                                .setServerRequest(header(leader.getId(), division.getId()))
                                .setLeaderLastEntry(last.toProto())
                                .build());
                return;
            }
            Thread.sleep(CANVASS_MILLIS);
        }
    }

    /** Whether a majority is for this node, and none against it. */
    private static boolean isChosen(RaftServer.Division division, RaftPeer leader, long term, TermIndex last) {
        Collection<RaftPeer> voters = division.getRaftConf().getCurrentPeers();
        int votes = 0;
        for (RaftPeer voter : voters) {
            if (voter.getId().equals(division.getId())) {
                votes++;
            } else if (!voter.getId().equals(leader.getId())) {
                RequestVoteRequestProto request = preVote(division.getId(), voter.getId(), term, last);
                RequestVoteReplyProto reply = ask(division, voter.getId(), request);
                if (reply != null && !supports(request, reply)) {
                    return false;
                }
                votes += reply == null ? 0 : 1;
            }
        }
        return votes > voters.size() / 2;
    }

    private static RequestVoteRequestProto preVote(RaftPeerId candidate, RaftPeerId voter, long term, TermIndex last) {
        return RequestVoteRequestProto.newBuilder()
                .setServerRequest(header(candidate, voter))
                .setPreVote(true)
                .setCandidateTerm(term)
                .setCandidateLastEntry(last.toProto())
                .build();
    }

    private static @Nullable RequestVoteReplyProto ask(
            RaftServer.Division division, RaftPeerId voter, RequestVoteRequestProto request) {
        try {
            return division.getRaftServer().getServerRpc().requestVote(request);
        } catch (IOException | StatusRuntimeException e) {
            // A channel to a node that was once away backs off for up to two minutes. A new one dials at once.
            if (division.getInfo().isFollower()) {
                division.getRaftServer().getServerRpc().handleException(voter, e, true);
            }
            return null;
        }
    }

    private static RaftRpcRequestProto.Builder header(RaftPeerId from, RaftPeerId to) {
        RaftRpcRequestProto.Builder header = RaftRpcRequestProto.newBuilder()
                .setRequestorId(from.toByteString())
                .setReplyId(to.toByteString());
        header.getRaftGroupIdBuilder().setId(Peers.GROUP.toByteString());
        return header;
    }

    /** One request for a vote, whose answer is {@linkplain #reconsider reconsidered}. */
    private final class Ballot<Q, A> extends ForwardingServerCall.SimpleForwardingServerCall<Q, A> {
        private volatile RequestVoteRequestProto request = RequestVoteRequestProto.getDefaultInstance();

        Ballot(ServerCall<Q, A> call) {
            super(call);
        }

        ServerCall.Listener<Q> start(Metadata headers, ServerCallHandler<Q, A> next) {
            return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(
                    next.startCall(this, headers)) {
                @Override
                public void onMessage(Q message) {
                    request = (RequestVoteRequestProto) message;
                    super.onMessage(message);
                }
            };
        }

        @Override
        @SuppressWarnings("unchecked") // The method's name fixes its types.
        public void sendMessage(A reply) {
            super.sendMessage((A) reconsider(request, (RequestVoteReplyProto) reply, vacantTerm));
        }
    }
}
