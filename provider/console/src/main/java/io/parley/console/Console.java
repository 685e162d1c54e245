package io.parley.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.parley.console.diagnose.Finding;
import io.parley.console.json.Json;
import io.parley.protocol.Health;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The web console, the metrics and the probes, on one port. Without TLS, the console itself answers only on loopback. */
public final class Console implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final int MAX_REQUEST_BYTES = 256 << 10;
    private static final int THREADS = 64;
    private static final String HTTPS = "https://";
    private static final int CALLS = 32;
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final Pattern LOOPBACK = Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d{1,5})?");
    private static final Pattern FILE = Pattern.compile("/([a-zA-Z.]+\\.(html|css|js|svg))");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private final Port port;
    private final HttpServer server;
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2, Console::thread);
    private final ThreadPoolExecutor workers =
            new ThreadPoolExecutor(0, THREADS, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), Console::thread);

    /** So that scripts that wait leave threads for the probes. */
    private final Semaphore calls = new Semaphore(CALLS);

    private final SlowPeers slowPeers = new SlowPeers();
    private final EntryLink entryLink;
    private final Visitors visitors;
    private final Sampler sampler;
    private final Api api;

    /** False if it serves only the metrics and the probes. */
    private final boolean shown;

    @SuppressWarnings("FutureReturnValueIgnored") // a close cancels it
    private Console(Port port, Health first, HttpServer server, boolean shown) {
        this.port = port;
        this.shown = shown;
        this.server = server;
        this.entryLink = new EntryLink(shown ? port.home() : null);
        this.visitors = new Visitors(port, key -> entryLink.put(linkOf(key)));
        this.sampler = new Sampler(
                port, new Metrics(first, "io.parley." + server.getAddress().getPort()));
        this.api = new Api(visitors, sampler);
        timer.scheduleWithFixedDelay(api::tend, 0, 250, TimeUnit.MILLISECONDS);
        timer.scheduleWithFixedDelay(sampler, 0, Sampler.PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        timer.scheduleWithFixedDelay(slowPeers::tend, 1, 1, TimeUnit.SECONDS);
        server.setExecutor(exchange -> workers.execute(() -> slowPeers.serve(exchange)));
        server.createContext("/", this::handle);
        server.start();
    }

    /** @param port with full rights, to a broker in this process */
    public static Console start(Port port, String hostAndPort) {
        return start(port, hostAndPort, true);
    }

    /** Serves the metrics and the probes alone. */
    public static Console startMetrics(Port port, String hostAndPort) {
        return start(port, hostAndPort, false);
    }

    private static Console start(Port port, String hostAndPort, boolean shown) {
        String what = shown ? "the console" : "the metrics";
        boolean secure = hostAndPort.regionMatches(true, 0, HTTPS, 0, HTTPS.length());
        Address address = Address.parse(secure ? hostAndPort.substring(HTTPS.length()) : hostAndPort, 4080);
        if (address == null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The address of " + what + " must be HOST:PORT, https://HOST:PORT or off, not '" + hostAndPort
                            + "'.");
        }
        Health first = Sampler.sample(port);
        try {
            InetSocketAddress bound = new InetSocketAddress(address.host(), address.port());
            return new Console(port, first, secure ? secureServer(port, bound) : HttpServer.create(bound, 0), shown);
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.PORT_IN_USE,
                    "Cannot listen on " + hostAndPort + " for " + what + ": " + e.getMessage()
                            + ". Give another address, or off.",
                    e);
        }
    }

    private static HttpServer secureServer(Port port, InetSocketAddress address) throws IOException {
        Port.Home home = port.home();
        if (home == null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "A broker in memory has no place for a key. Leave out https://.");
        }
        SSLContext tls = home.tls(
                home.directory().resolve("console.p12"),
                requireNonNullElse(Port.variable("PARLEY_CONSOLE_PASSWORD"), "parley"));
        HttpsServer server = HttpsServer.create(address, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        return server;
    }

    /** On loopback, unless it listens on one other address with TLS. */
    public String url() {
        InetSocketAddress bound = server.getAddress();
        boolean named = bound.getAddress().isLoopbackAddress()
                || (server instanceof HttpsServer && !bound.getAddress().isAnyLocalAddress());
        String host = named ? bound.getAddress().getHostAddress().replace("0:0:0:0:0:0:0:1", "::1") : "127.0.0.1";
        return scheme() + (host.contains(":") ? "[" + host + "]" : host) + ":" + bound.getPort() + "/";
    }

    private String scheme() {
        return server instanceof HttpsServer ? HTTPS : "http://";
    }

    /** Logs one browser in, once. */
    public String newLink() {
        return linkOf(visitors.newKey());
    }

    private String linkOf(String key) {
        return url() + "#key=" + key;
    }

    @Override
    public void close() {
        entryLink.put(null);
        api.close();
        server.stop(0);
        timer.shutdownNow();
        workers.shutdownNow();
        sampler.metrics.close();
    }

    private static Thread thread(Runnable task) {
        Thread thread = new Thread(task, "parley-console");
        thread.setDaemon(true);
        return thread;
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            try {
                Map<String, String> form = formOf(exchange);
                slowPeers.rest();
                route(exchange, String.valueOf(exchange.getRequestURI().getPath()), form);
            } catch (BrokerException e) {
                int status = e.number() == Errors.LOGIN_FAILED
                        ? 401
                        : e.number() == Errors.PERMISSION_DENIED ? 403 : e.number() == Errors.UNAVAILABLE ? 503 : 400;
                send(exchange, status, TEXT, e.getMessage());
            } catch (IllegalArgumentException e) {
                send(exchange, 400, TEXT, "The request is malformed.");
            } catch (RuntimeException e) {
                LOG.error("The console failed.", e);
                send(exchange, 500, TEXT, "The console failed; the broker's log has the details.");
            }
        }
    }

    private void route(HttpExchange exchange, String path, Map<String, String> form) throws IOException {
        String host = String.valueOf(exchange.getRequestHeaders().getFirst("Host"));
        String origin = exchange.getRequestHeaders().getFirst("Origin");
        boolean local = LOOPBACK.matcher(host).matches()
                && exchange.getRemoteAddress().getAddress().isLoopbackAddress();
        boolean open = path.matches("/metrics|/health(/live|/ready)?")
                && !server.getAddress().getAddress().isLoopbackAddress();
        if (!(local || open || server instanceof HttpsServer) || (origin != null && !origin.equals(scheme() + host))) {
            send(
                    exchange,
                    403,
                    TEXT,
                    "The console answers only its own pages, on localhost. For other machines, give it an address with https://.");
        } else if (path.equals("/metrics")) {
            send(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", sampler.metrics.scrape());
        } else if (path.equals("/health/live")) {
            send(exchange, 200, TEXT, "live");
        } else if (path.equals("/health/ready")) {
            Health.Disk disk = port.call(new Request.GetHealth()).disk();
            boolean ready = !disk.refusing() && disk.fault() == null;
            send(
                    exchange,
                    ready ? 200 : 503,
                    TEXT,
                    ready ? "ready" : disk.refusing() ? "The disk is nearly full." : "The disk cannot be written.");
        } else if (path.equals("/health")) {
            sendHealth(exchange);
        } else if (!shown) {
            send(exchange, 404, TEXT, "This port serves /metrics, /health, /health/live and /health/ready.");
        } else if (path.startsWith("/api/") && exchange.getRequestMethod().equals("POST")) {
            String token = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"))
                    .replace("Bearer ", "");
            if (!calls.tryAcquire()) {
                throw new BrokerException(
                        Errors.UNAVAILABLE, "The console is busy with " + CALLS + " other requests. Try again.");
            }
            try {
                send(
                        exchange,
                        200,
                        "application/json",
                        Json.of(api.answer(
                                path.substring("/api/".length()),
                                token,
                                "the console at "
                                        + exchange.getRemoteAddress()
                                                .getAddress()
                                                .getHostAddress(),
                                form)));
            } finally {
                calls.release();
            }
        } else {
            sendFile(exchange, path.equals("/") ? "/index.html" : path);
        }
    }

    /** It needs no login, so gives the codes alone: a finding's text has keys, logins and causes. */
    private void sendHealth(HttpExchange exchange) throws IOException {
        port.call(new Request.Use(BuiltIns.MASTER));
        List<Finding> findings = sampler.findings();
        boolean up = findings.stream().noneMatch(each -> each.level() == Finding.Level.ERROR);
        send(
                exchange,
                up ? 200 : 503,
                "application/json",
                Json.of(Json.object(
                        "status",
                        up ? "UP" : "DOWN",
                        "errors",
                        codesOf(findings, Finding.Level.ERROR),
                        "warnings",
                        codesOf(findings, Finding.Level.WARNING))));
    }

    private static List<String> codesOf(List<Finding> findings, Finding.Level level) {
        return findings.stream()
                .filter(each -> each.level() == level)
                .map(Finding::code)
                .distinct()
                .toList();
    }

    private static Map<String, String> formOf(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(MAX_REQUEST_BYTES + 1);
        if (body.length > MAX_REQUEST_BYTES) {
            throw new BrokerException(Errors.LIMIT, "The request is over 256 KiB. Run long scripts with parley sql.");
        }
        Map<String, String> form = new HashMap<>();
        for (String pair : new String(body, UTF_8).split("&", -1)) {
            form.put(
                    pair.substring(0, Math.max(0, pair.indexOf('='))),
                    URLDecoder.decode(pair.substring(pair.indexOf('=') + 1), UTF_8));
        }
        return form;
    }

    private void sendFile(HttpExchange exchange, String path) throws IOException {
        Matcher file = FILE.matcher(path);
        try (InputStream in = !file.matches()
                ? null
                : Console.class.getResourceAsStream(
                        path.startsWith("/uPlot")
                                ? "/META-INF/resources/webjars/uplot/1.6.30/dist" + path
                                : "page" + path)) {
            if (in == null) {
                send(exchange, 404, TEXT, "There is no such page.");
            } else {
                send(exchange, 200, TYPES.get(file.group(2)) + "; charset=utf-8", new String(in.readAllBytes(), UTF_8));
            }
        }
    }

    private void send(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        Map.of(
                        "Content-Type",
                        type,
                        "Content-Security-Policy",
                        "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
                        "X-Content-Type-Options",
                        "nosniff",
                        "Cache-Control",
                        "no-store")
                .forEach(exchange.getResponseHeaders()::set);
        slowPeers.watch();
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
