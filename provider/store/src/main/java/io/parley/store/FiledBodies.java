package io.parley.store;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Finds the file that holds a body, at next to no memory for each: neighbouring ids share an entry. Not thread-safe. */
final class FiledBodies {
    private static final int PAGE_BITS = 10;

    private final LongObjectHashMap<List<BodyFile>> pages = new LongObjectHashMap<>();
    private final Set<BodyFile> files = new LinkedHashSet<>();

    void add(BodyFile file) {
        files.add(file);
        forEachPage(file, page -> {
            List<BodyFile> sharers = pages.get(page);
            if (sharers == null) {
                sharers = new ArrayList<>(1);
                pages.put(page, sharers);
            }
            sharers.add(file);
        });
    }

    void remove(BodyFile file) {
        files.remove(file);
        forEachPage(file, page -> {
            List<BodyFile> sharers = pages.get(page);
            if (sharers.remove(file) && sharers.isEmpty()) {
                pages.remove(page);
            }
        });
    }

    /** The file in which the body is live, if any. */
    @Nullable
    BodyFile find(long id) {
        for (BodyFile file : pages.getOrDefault(id >> PAGE_BITS, List.of())) {
            if (file.holds(id)) {
                return file;
            }
        }
        return null;
    }

    Set<BodyFile> files() {
        return files;
    }

    private static void forEachPage(BodyFile file, LongConsumer action) {
        for (int slot = 0; slot < file.slots(); slot++) {
            if (slot == 0 || file.id(slot) >> PAGE_BITS != file.id(slot - 1) >> PAGE_BITS) {
                action.accept(file.id(slot) >> PAGE_BITS);
            }
        }
    }
}
