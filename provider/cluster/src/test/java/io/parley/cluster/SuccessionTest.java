package io.parley.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;

class SuccessionTest {
    private static final long TERM = 7;
    private static final RequestVoteReplyProto REFUSAL = RequestVoteReplyProto.newBuilder()
            .setTerm(TERM)
            .setLastEntry(TermIndex.valueOf(TERM, 100).toProto())
            .build();

    /** A pre-vote that is asked of node b. */
    private static RequestVoteRequestProto.Builder from(String candidate, long lastTerm, long lastIndex) {
        return RequestVoteRequestProto.newBuilder()
                .setServerRequest(RaftRpcRequestProto.newBuilder()
                        .setRequestorId(ByteString.copyFromUtf8(candidate))
                        .setReplyId(ByteString.copyFromUtf8("b")))
                .setPreVote(true)
                .setCandidateTerm(TERM)
                .setCandidateLastEntry(TermIndex.valueOf(lastTerm, lastIndex).toProto());
    }

    private static boolean grants(RequestVoteRequestProto.Builder request, long vacantTerm) {
        return Succession.reconsider(request.build(), REFUSAL, vacantTerm)
                .getServerReply()
                .getSuccess();
    }

    @Test
    void theLongerLogIsChosenAndThenTheLowerName() {
        assertThat(grants(from("c", TERM, 101), TERM)).isTrue();
        assertThat(grants(from("a", TERM, 99), TERM)).isFalse();
        assertThat(grants(from("a", TERM - 1, 200), TERM)).isFalse();
        assertThat(grants(from("a", TERM, 100), TERM)).isTrue();
        assertThat(grants(from("c", TERM, 100), TERM)).isFalse();
    }

    @Test
    void ofTwoThatGrantEachOtherOnlyOneStands() {
        RequestVoteReplyProto.Builder grant = REFUSAL.toBuilder();
        grant.getServerReplyBuilder().setSuccess(true);

        assertThat(Succession.supports(from("a", TERM, 100).build(), grant.build()))
                .isTrue();
        assertThat(Succession.supports(from("c", TERM, 100).build(), grant.build()))
                .isFalse();
        assertThat(Succession.supports(from("a", TERM, 100).build(), REFUSAL)).isFalse();
        assertThat(Succession.supports(
                        from("a", TERM, 100).build(), grant.setTerm(TERM + 1).build()))
                .isFalse();
    }

    @Test
    void aRealVoteIsNeverChanged() {
        assertThat(grants(from("a", TERM, 101).setPreVote(false), TERM)).isFalse();
    }

    @Test
    void aNodeThatHasNotLostThisLeaderRefuses() {
        assertThat(grants(from("a", TERM, 101), 0)).isFalse();
        assertThat(grants(from("a", TERM, 101), TERM - 1)).isFalse();
        assertThat(grants(from("a", TERM, 101).setCandidateTerm(TERM - 1), TERM - 1))
                .isFalse();
    }

    @Test
    void aPortThatIsOnlySilentIsNotClosed() throws IOException {
        InetSocketAddress port;
        try (ServerSocket frozen = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = (InetSocketAddress) frozen.getLocalSocketAddress();
            assertThat(Succession.isClosed(port)).isFalse();
        }
        assertThat(Succession.isClosed(port)).isTrue();
    }
}
