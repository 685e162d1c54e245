package io.parley.spring.database;

import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What Parley must know of each kind of transaction manager. */
final class Managers {
    private static final boolean HAS_JPA = Stream.of(
                    "org.springframework.orm.jpa.JpaTransactionManager", "jakarta.persistence.EntityManager")
            .allMatch(name -> ClassUtils.isPresent(name, Managers.class.getClassLoader()));

    private Managers() {}

    static @Nullable DataSource dataSourceOf(PlatformTransactionManager manager) {
        if (manager instanceof ResourceTransactionManager known
                && known.getResourceFactory() instanceof DataSource source) {
            return source;
        }
        return HAS_JPA ? Jpa.dataSourceOf(manager) : null;
    }

    static boolean flushesAtCommit(PlatformTransactionManager manager) {
        return HAS_JPA && Jpa.flushesAtCommit(manager);
    }

    /** Loaded only where JPA is. */
    private static final class Jpa {
        private Jpa() {}

        static @Nullable DataSource dataSourceOf(PlatformTransactionManager manager) {
            return manager instanceof JpaTransactionManager jpa ? jpa.getDataSource() : null;
        }

        static boolean flushesAtCommit(PlatformTransactionManager manager) {
            return manager instanceof JpaTransactionManager jpa
                    && TransactionSynchronizationManager.getResource(jpa.getResourceFactory())
                            instanceof EntityManagerHolder holder
                    && !String.valueOf(holder.getEntityManager().getProperties().get("org.hibernate.flushMode"))
                            .equalsIgnoreCase("MANUAL");
        }
    }
}
