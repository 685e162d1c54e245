package io.parley.examples.tablesync.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls the application on one server. Any thread may use it. */
public final class AppClient {
    /** The last number in each series, or -1. Row 0 is the header, so these also count the data rows. */
    public record Tally(long sent, long arrived, long confirmed) {}

    /** A row on A, and its place among B's replies once it has one. */
    public record Sent(
            long number, List<String> cells, @Nullable Long receipt) {}

    /** A row on B: its place in the order of arrival, and the number that A gave it. */
    public record Arrived(long arrival, long number, List<String> cells) {}

    private static final int ROWS_PER_REQUEST = 200;
    private static final int CHARACTERS_PER_REQUEST = 500_000;
    private static final int CONFLICT = 409;
    private static final Gson JSON = new Gson();

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final String server;
    private final URI api;

    AppClient(String server, int port) {
        this.server = server;
        this.api = URI.create("http://127.0.0.1:" + port + "/table-sync/api/");
    }

    public Tally tally() throws IOException, InterruptedException {
        return get("tally", Tally.class);
    }

    public List<Sent> sent(long from, int limit) throws IOException, InterruptedException {
        return List.of(get("sent?from=" + from + "&limit=" + limit, Sent[].class));
    }

    public List<Arrived> arrived(long from, int limit) throws IOException, InterruptedException {
        return List.of(get("arrived?from=" + from + "&limit=" + limit, Arrived[].class));
    }

    /** Everything that has arrived, in order of arrival. */
    public Table arrivedTable() throws IOException, InterruptedException {
        List<List<String>> rows = new ArrayList<>();
        long from = 0;
        while (true) {
            List<Arrived> page = arrived(from, ROWS_PER_REQUEST);
            if (page.isEmpty()) {
                return new Table(rows);
            }
            page.forEach(row -> rows.add(row.cells()));
            from = page.get(page.size() - 1).arrival() + 1;
        }
    }

    /** Adds rows after whatever the table holds, in one transaction. */
    public void append(List<List<String>> rows) throws IOException, InterruptedException {
        post("sent", rows);
    }

    /** Adds the rows of the table that the server lacks, several to a transaction. Safe to repeat after a crash. */
    public void load(Table table) throws IOException, InterruptedException {
        List<List<String>> rows = table.rows();
        int first = (int) tally().sent() + 1;
        while (first < rows.size()) {
            int end = first;
            long characters = 0;
            while (end < rows.size() && end - first < ROWS_PER_REQUEST && characters < CHARACTERS_PER_REQUEST) {
                characters += rows.get(end++).stream()
                        .mapToLong(cell -> cell.length() + 1L)
                        .sum();
            }
            // A conflict means that recovery has just committed a batch from before a crash.
            boolean conflict = post("sent?first=" + first, rows.subList(first, end)) == CONFLICT;
            first = conflict ? (int) tally().sent() + 1 : end;
        }
    }

    private <T> T get(String path, Class<T> type) throws IOException, InterruptedException {
        return JSON.fromJson(call(HttpRequest.newBuilder(api.resolve(path))).body(), type);
    }

    private int post(String path, List<List<String>> rows) throws IOException, InterruptedException {
        return call(HttpRequest.newBuilder(api.resolve(path))
                        .header("Content-Type", "application/json; charset=UTF-8")
                        .POST(HttpRequest.BodyPublishers.ofString(JSON.toJson(rows))))
                .statusCode();
    }

    private HttpResponse<String> call(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response;
        try {
            response = http.send(
                    request.timeout(Duration.ofMinutes(2)).build(), HttpResponse.BodyHandlers.ofString(UTF_8));
        } catch (IOException e) {
            throw new IOException("Server " + server + " does not answer at " + api + " (" + e + ").", e);
        }
        if (response.statusCode() >= 300 && response.statusCode() != CONFLICT) {
            throw new IOException("Server " + server + " answered " + response.uri() + " with status "
                    + response.statusCode() + ". Its log has the cause.");
        }
        return response;
    }
}
