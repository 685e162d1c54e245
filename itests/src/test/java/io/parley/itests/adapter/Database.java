package io.parley.itests.adapter;

import io.parley.itests.database.Tripwire;
import io.parley.testkit.DatabaseServer;
import io.parley.testkit.DatabaseServer.Product;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.h2.jdbcx.JdbcDataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.xa.PGXADataSource;

/** What is behind an application server's default data source. */
final class Database implements AutoCloseable {
    final Access access;

    /** Both null for H2, which runs inside the application server. */
    final DatabaseServer server;

    final Tripwire wire;

    enum Access {
        /** XA on PostgreSQL, through {@link GatedDataSource}. */
        GATED_XA(GatedDataSource.class, PGXADataSource.class),
        GATED_H2(GatedDataSource.class, JdbcDataSource.class),
        XA(PGXADataSource.class, PGXADataSource.class),
        POSTGRESQL(PGSimpleDataSource.class, PGXADataSource.class),
        MARIADB(MariaDbDataSource.class, MariaDbDataSource.class),
        H2(JdbcDataSource.class, JdbcDataSource.class);

        final Class<?> dataSource;
        final Class<?> driver;

        Access(Class<?> dataSource, Class<?> driver) {
            this.dataSource = dataSource;
            this.driver = driver;
        }

        boolean isXa() {
            return this == GATED_XA || this == GATED_H2 || this == XA;
        }
    }

    Database() throws IOException {
        this(Product.POSTGRESQL.isInstalled() && !Boolean.getBoolean("h2") ? Access.GATED_XA : Access.GATED_H2, false);
    }

    /** @param wired whether its connections go through {@link #wire} */
    Database(Access access, boolean wired) throws IOException {
        this.access = access;
        server = switch (access) {
            case GATED_XA, XA -> new DatabaseServer(Product.POSTGRESQL, "-c", "max_prepared_transactions=100");
            case POSTGRESQL -> new DatabaseServer(Product.POSTGRESQL);
            case MARIADB -> new DatabaseServer(Product.MARIADB);
            case H2, GATED_H2 -> null;
        };
        wire = wired && server != null ? new Tripwire(server.port) : null;
    }

    String url(Path base) {
        if (server == null) {
            return "jdbc:h2:file:" + base.resolve("h2") + ";DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE"
                    + (access.isXa() ? ";WRITE_DELAY=0;LOCK_TIMEOUT=60000" : "");
        }
        return wire == null
                ? server.url()
                : server.url(wire.port()) + (access == Access.MARIADB ? "" : Tripwire.IN_PLAIN_TEXT);
    }

    /** The driver, with {@link GatedDataSource} in it. */
    void writeDriver(Path jar) throws IOException {
        Files.copy(Deployments.jarOf(access.driver).toPath(), jar);
        String name = GatedDataSource.class.getName().replace('.', '/') + ".class";
        try (FileSystem zip = FileSystems.newFileSystem(jar);
                InputStream in = getClass().getResourceAsStream("/" + name)) {
            Files.createDirectories(zip.getPath(name).getParent());
            Files.copy(in, zip.getPath(name));
        }
    }

    @Override
    public void close() throws IOException {
        try (server;
                wire) {
            // Each closes even if the other fails to.
        }
    }
}
