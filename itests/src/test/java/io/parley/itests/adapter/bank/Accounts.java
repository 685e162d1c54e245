package io.parley.itests.adapter.bank;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Reads a balance and writes it back: by JPA, which writes only as the transaction ends, if its name says so. */
@ApplicationScoped
public class Accounts {
    @Resource
    private DataSource database;

    @PersistenceContext
    private EntityManager entities;

    int addOne(String name) {
        if (name.contains("jpa")) {
            Account account = entities.find(Account.class, name);
            if (account == null) {
                account = new Account(name);
                entities.persist(account);
            }
            return account.addOne();
        }
        return addOne(database, name);
    }

    static int addOne(DataSource source, String name) {
        List<String> before = run(source, "SELECT total FROM account WHERE name = ?", name);
        int total = 1 + (before.isEmpty() ? 0 : Integer.parseInt(before.get(0)));
        run(
                source,
                before.isEmpty()
                        ? "INSERT INTO account (total, name) VALUES (?, ?)"
                        : "UPDATE account SET total = ? WHERE name = ?",
                total,
                name);
        return total;
    }

    List<String> run(String sql) {
        return run(database, sql);
    }

    static List<String> run(DataSource source, String sql, Object... values) {
        try (Connection connection = source.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            List<String> found = new ArrayList<>();
            try (ResultSet rows = statement.execute() ? statement.getResultSet() : null) {
                while (rows != null && rows.next()) {
                    found.add(rows.getString(1));
                }
            }
            return found;
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }
}
