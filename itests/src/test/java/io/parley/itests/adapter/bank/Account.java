package io.parley.itests.adapter.bank;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** A balance, with no version and no lock: only Parley keeps two writers apart. */
@Entity
@Table(name = "account")
public class Account {
    @Id
    private String name;

    private int total;

    protected Account() {}

    Account(String name) {
        this.name = name;
    }

    int addOne() {
        return ++total;
    }
}
