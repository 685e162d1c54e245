package io.parley.engine.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers for message type names, so that a row holds no reference. They last for one run. */
public final class TypeNames {
    private final Map<String, Integer> numbers = new HashMap<>();
    private final List<String> names = new ArrayList<>();

    int numberOf(String name) {
        return numbers.computeIfAbsent(name, added -> {
            names.add(added);
            return names.size() - 1;
        });
    }

    String nameOf(int number) {
        return names.get(number);
    }

    public TypeNames copy() {
        TypeNames copy = new TypeNames();
        copy.names.addAll(names);
        return copy;
    }
}
