package io.parley.protocol.client;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Delivery;
import io.parley.protocol.Execution;
import io.parley.protocol.Request;
import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.codec.ByteWriter;
import io.parley.protocol.codec.Codec;
import io.parley.protocol.codec.FormatException;
import java.lang.reflect.ParameterizedType;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Client frames, and the results of requests, as bytes. The connection's preamble gives the version. */
public final class ClientCodec {
    private static final Codec<ClientFrame> FRAMES = Codec.of(ClientFrame.class);
    private static final Map<Class<?>, Codec<Object>> RESULTS = Codec.membersOf(Request.class).stream()
            .collect(Collectors.toUnmodifiableMap(type -> type, type -> Codec.ofType(resultOf(type))));

    public static final Codec<Execution> EXECUTIONS = Codec.of(Execution.class);
    public static final Codec<ClientFrame.Outputs> OUTPUTS = Codec.of(ClientFrame.Outputs.class);

    private ClientCodec() {}

    public static byte[] encode(ClientFrame frame) {
        // Room for its body from the start, since growing would copy it.
        int bodyBytes = frame instanceof ClientFrame.Answer answer
                ? answer.result().length
                : frame instanceof ClientFrame.Ask ask && ask.request() instanceof Request.Send send
                        ? send.content().length
                        : 0;
        ByteWriter out = new ByteWriter(128 + bodyBytes);
        FRAMES.write(frame, out);
        return out.toByteArray();
    }

    public static ClientFrame decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        ClientFrame frame = FRAMES.read(in);
        if (in.remaining() > 0) {
            throw new FormatException("a frame has " + in.remaining() + " bytes too many");
        }
        return frame;
    }

    public static byte[] encodeResult(Class<?> request, Object result) {
        ByteWriter out = new ByteWriter(
                result instanceof Request.Received got ? 64 + bytesOf(got.messages()) + bytesOf(got.leased()) : 16);
        requireNonNull(RESULTS.get(request)).write(result, out);
        return out.toByteArray();
    }

    @SuppressWarnings("unchecked") // the codec was made from the request's own R
    public static <R> R decodeResult(Request<R> request, byte[] bytes) {
        return (R) requireNonNull(RESULTS.get(request.getClass())).read(new ByteReader(bytes));
    }

    private static int bytesOf(List<Delivery> deliveries) {
        int bytes = 0;
        for (Delivery each : deliveries) {
            bytes += (each.dialog() == null ? 128 : 256) + (each.head() == null ? 0 : each.head().length);
        }
        return bytes;
    }

    /** The {@code R} of a request's class. */
    public static java.lang.reflect.Type resultOf(Class<?> request) {
        return ((ParameterizedType) request.getGenericInterfaces()[0]).getActualTypeArguments()[0];
    }
}
