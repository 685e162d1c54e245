package io.parley.itests.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Parley's rates as multiples of Artemis's, as the manual's bar chart. */
final class Chart {
    private static final int LEFT = 130;
    private static final int WIDTH = 420;
    private static final int ROW = 26;

    private final Map<String, Double> ratios = new LinkedHashMap<>();

    void add(String workload, double ratio) {
        ratios.put(workload, ratio);
    }

    void write(Path file) throws IOException {
        double unit = WIDTH / ratios.values().stream().reduce(1.0, Math::max);
        int height = ROW * (ratios.size() + 2);
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="620" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="%d" y="18">Parley's rate, as a multiple of Artemis's (the line)</text>
                """.formatted(height, LEFT));
        int y = ROW;
        for (Map.Entry<String, Double> each : ratios.entrySet()) {
            int length = (int) (each.getValue() * unit);
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <text x="%d" y="%d" text-anchor="end">%s</text>
                    <rect x="%d" y="%d" width="%d" height="18" fill="#3b6ea5"/>
                    <text x="%d" y="%d">%.1f</text>
                    """,
                    LEFT - 8,
                    y + 18,
                    each.getKey(),
                    LEFT,
                    y + 4,
                    length,
                    LEFT + Math.max(length, (int) unit) + 6,
                    y + 18,
                    each.getValue()));
            y += ROW;
        }
        svg.append("<path d=\"M%d %d V%d\" stroke=\"black\"/>\n</svg>\n".formatted(LEFT + (int) unit, ROW, y + 4));
        Files.writeString(file, svg);
    }
}
