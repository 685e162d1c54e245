package io.parley.spring;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Transient;

@Entity
public class Payment {
    @Id
    String id;

    @Column(unique = true)
    String reference;

    @Transient
    Runnable onInsert = () -> {};

    protected Payment() {}

    Payment(String id, String reference) {
        this.id = id;
        this.reference = reference;
    }

    @PostPersist
    void inserted() {
        onInsert.run();
    }
}
