package io.parley.store;

import static io.parley.store.StoreFixtures.checkpoint;
import static io.parley.store.StoreFixtures.flip;
import static io.parley.store.StoreFixtures.recovered;
import static io.parley.store.StoreFixtures.replay;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectoryTest {
    @TempDir
    Path dir;

    /** The second process: says whether it got the directory, and keeps it until its input closes. */
    public static void main(String[] args) throws IOException {
        try (Store store = Store.open(Path.of(args[0]), StoreSettings.defaults())) {
            System.out.println("holding at " + store.position());
            System.in.read();
        } catch (StoreException e) {
            System.out.println(e.getMessage());
        }
    }

    private Process secondProcess() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ProcessBuilder(
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        dir.toString())
                .start();
    }

    @Test
    void anotherProcessKeepsUsOutUntilItDies() throws Exception {
        Process holder = secondProcess();
        try {
            assertThat(holder.inputReader().readLine()).startsWith("holding");
            assertThatThrownBy(() -> replay(dir))
                    .hasMessageContainingAll(dir.toString(), "process " + holder.pid())
                    .hasMessageContaining("is in use");
        } finally {
            holder.destroyForcibly().waitFor();
        }
        assertThat(replay(dir)).isEmpty();
    }

    @Test
    void aRefusedOpenInThisJvmDoesNotDropTheLock() throws Exception {
        String us = "process " + ProcessHandle.current().pid();
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(java.io.File.pathSeparator)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (Store store = recovered(dir);
                var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThatThrownBy(() -> replay(dir)).hasMessageContainingAll("this JVM", us);
            Class<?> settings = loader.loadClass(StoreSettings.class.getName());
            var open = loader.loadClass(Store.class.getName()).getMethod("open", Path.class, settings);
            Object defaults = settings.getMethod("defaults").invoke(null);
            assertThatThrownBy(() -> open.invoke(null, dir, defaults)).cause().hasMessageContaining("this JVM");

            Process other = secondProcess();
            try {
                assertThat(other.inputReader().readLine()).contains("in use by " + us);
            } finally {
                other.destroyForcibly().waitFor();
            }
            assertThat(store.append(new byte[1])).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"manifest", "snapshot", "log/parley-1.log", "bodies/1.bodies"})
    void aNewerFormatIsRefused(String name) throws IOException {
        try (Store store = recovered(dir)) {
            store.bodies().put(1, new byte[1]);
            checkpoint(store);
        }
        flip(dir.resolve(name), 7);
        assertThatThrownBy(() -> replay(dir))
                .hasMessageContainingAll(dir.resolve(name) + " has format version 65", "newer Parley");
    }

    @Test
    void aDamagedOrLostManifestIsRefused() throws IOException {
        replay(dir);
        flip(dir.resolve("manifest"), 20);
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining("manifest is damaged");
        Files.delete(dir.resolve("manifest"));
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining("manifest is missing");
    }

    @Test
    void aFileInPlaceOfTheDirectoryIsNamed() throws IOException {
        Path file = Files.createFile(dir.resolve("data"));
        assertThatThrownBy(() -> replay(file)).hasMessageContaining("Cannot open the data directory " + file);
    }

    @Test
    void lowSpaceFollowsTheReserveAndClearsWhileIdle() throws IOException {
        try (Store store = Store.open(dir, new StoreSettings(1, 1, Long.MAX_VALUE))) {
            assertThat(store.lowOnSpace()).isTrue();
        }
        AtomicLong usable = new AtomicLong(99);
        FreeSpace space = new FreeSpace(usable::get, 100);
        assertThat(space.low()).isTrue();
        usable.set(100);
        await().until(() -> !space.low());
    }
}
