package io.parley.examples.tablesync.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves the page on a free loopback port. It lives in the launcher, so that it can stop and start B. */
public final class Page implements AutoCloseable {
    private record Reply(int status, String type, String body) {
        static Reply text(int status, String body) {
            return new Reply(status, "text/plain", body);
        }
    }

    private static final int MAX_REQUEST_BYTES = 1_000_000;
    private static final int MAX_ROWS_PER_REQUEST = 1_000;
    private static final Reply DONE = Reply.text(200, "Done.");
    private static final Gson JSON = new Gson();

    private final Servers servers;
    private final List<String> header;
    private final ExecutorService threads = Executors.newFixedThreadPool(4);
    private final HttpServer http;

    public Page(Servers servers, List<String> header) throws IOException {
        this.servers = servers;
        this.header = header;
        http = HttpServer.create(new InetSocketAddress(Servers.loopback(), 0), 0);
        http.createContext("/", this::handle);
        http.setExecutor(threads);
        http.start();
    }

    public URI address() {
        return URI.create("http://127.0.0.1:" + http.getAddress().getPort() + "/");
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply;
            try {
                reply = isOwnPage(exchange)
                        ? route(exchange)
                        : Reply.text(403, "Only the page at " + address() + " may ask this.");
            } catch (IOException e) {
                reply = Reply.text(502, String.valueOf(e.getMessage()));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            }
            byte[] body = reply.body().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", reply.type() + "; charset=utf-8");
            exchange.getResponseHeaders()
                    .set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'");
            exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            exchange.sendResponseHeaders(reply.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    /** Host keeps out a site whose name points at loopback; Origin keeps out any other site's forms and scripts. */
    private static boolean isOwnPage(HttpExchange exchange) {
        String host = exchange.getRequestHeaders().getFirst("Host");
        String origin = exchange.getRequestHeaders().getFirst("Origin");
        return host != null
                && host.matches("(127\\.0\\.0\\.1|localhost):\\d+")
                && (origin == null || origin.equals("http://" + host));
    }

    private Reply route(HttpExchange exchange) throws IOException, InterruptedException {
        String request =
                exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
        return switch (request) {
            case "GET /" -> resource("index.html", "text/html");
            case "GET /page.css" -> resource("page.css", "text/css");
            case "GET /page.js" -> resource("page.js", "text/javascript");
            case "GET /state" -> new Reply(200, "application/json", JSON.toJson(TableSnapshot.of(servers, header)));
            case "GET /b.csv" -> {
                StringBuilder csv = new StringBuilder();
                Csv.write(servers.b().app().arrivedTable(), csv);
                yield new Reply(200, "text/csv", csv.toString());
            }
            case "POST /rows" -> addRows(exchange.getRequestBody());
            case "POST /b/start" -> {
                servers.b().start();
                yield DONE;
            }
            case "POST /b/stop" -> {
                servers.b().stop();
                yield DONE;
            }
            case "POST /b/kill" -> {
                servers.b().kill();
                yield DONE;
            }
            default -> Reply.text(404, "There is no " + request + ". The page is at " + address());
        };
    }

    private Reply addRows(InputStream request) throws IOException, InterruptedException {
        byte[] body = request.readNBytes(MAX_REQUEST_BYTES + 1);
        if (body.length > MAX_REQUEST_BYTES) {
            return Reply.text(413, "The rows are over the page's limit of 1 MB. Shorten them.");
        }
        Reply malformed = Reply.text(
                400,
                "Send a JSON array of up to " + MAX_ROWS_PER_REQUEST + " rows, each an array of up to " + header.size()
                        + " strings.");
        String[][] given;
        try {
            given = JSON.fromJson(new String(body, UTF_8), String[][].class);
        } catch (JsonParseException e) {
            return malformed;
        }
        if (given == null || given.length > MAX_ROWS_PER_REQUEST) {
            return malformed;
        }
        List<List<String>> rows = new ArrayList<>();
        for (String[] cells : given) {
            if (cells == null
                    || cells.length > header.size()
                    || Arrays.asList(cells).contains(null)) {
                return malformed;
            }
            // The page has no fields for the columns that it does not show.
            List<String> row = new ArrayList<>(List.of(cells));
            row.addAll(Collections.nCopies(header.size() - cells.length, ""));
            rows.add(row);
        }
        servers.a().app().append(rows);
        return DONE;
    }

    private static Reply resource(String name, String type) throws IOException {
        try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream("/page/" + name))) {
            return new Reply(200, type, new String(in.readAllBytes(), UTF_8));
        }
    }
}
