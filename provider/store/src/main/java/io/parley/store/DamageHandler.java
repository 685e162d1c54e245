package io.parley.store;

/** What a reader does about damage: a start refuses it, and a survey notes it and reads on. */
public interface DamageHandler {
    DamageHandler REFUSE = damage -> {
        throw damage;
    };

    void found(StoreException damage) throws StoreException;
}
