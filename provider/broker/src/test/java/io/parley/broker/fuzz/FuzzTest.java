package io.parley.broker.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each of Jazzer's targets on its seeds, on mutations of them, and on all that it has ever found. */
class FuzzTest {
    static Set<String> targets() {
        return Fuzz.TARGETS.keySet();
    }

    @ParameterizedTest
    @MethodSource("targets")
    void inputIsTakenOrRefused(String target) throws IOException {
        List<byte[]> seeds =
                Fuzz.seeds(target).stream().filter(seed -> seed.length > 0).toList();
        List<byte[]> inputs = new ArrayList<>(seeds);
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) {
            byte[] input = seeds.get(i % seeds.size()).clone();
            input[random.nextInt(input.length)] = (byte) random.nextInt();
            inputs.add(input);
        }
        for (String line : Files.readAllLines(Path.of("src/test/resources/fuzz-findings.txt"))) {
            if (line.startsWith(target + " ")) {
                inputs.add(Base64.getDecoder().decode(line.substring(target.length() + 1)));
            }
        }
        inputs.forEach(input -> assertThatCode(() -> Fuzz.run(target, input))
                .as(Base64.getEncoder().encodeToString(input))
                .doesNotThrowAnyException());
    }
}
