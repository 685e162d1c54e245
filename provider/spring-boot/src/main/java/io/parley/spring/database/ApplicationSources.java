package io.parley.spring.database;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;

/** The application's data sources, under names that stay the same across its restarts. Thread-safe. */
public final class ApplicationSources implements AutoCloseable {
    private final ListableBeanFactory beans;
    private final String application;
    private final Map<DataSource, ApplicationSource> known = new ConcurrentHashMap<>();

    /** @param application keeps them apart from those of other applications with the same login */
    public ApplicationSources(ListableBeanFactory beans, String application) {
        this.beans = beans;
        this.application = application;
    }

    /** Null if neither it nor its transaction manager is a bean. */
    @Nullable
    ApplicationSource of(DataSource dataSource) {
        if (!known.containsKey(dataSource)) {
            findAll();
        }
        return known.get(dataSource);
    }

    @Nullable
    ApplicationSource named(String name) {
        return known.values().stream()
                .filter(each -> each.name.equals(name))
                .findFirst()
                .orElse(null);
    }

    void findAll() {
        BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, DataSource.class).forEach(this::add);
        BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, PlatformTransactionManager.class)
                .forEach((name, manager) -> {
                    DataSource source = Managers.dataSourceOf(manager);
                    if (source != null) {
                        add(name, source);
                    }
                });
    }

    @Override
    public void close() {
        known.values().forEach(ApplicationSource::close);
    }

    private void add(String bean, DataSource source) {
        known.computeIfAbsent(source, any -> new ApplicationSource(application + "/" + bean, source));
    }
}
