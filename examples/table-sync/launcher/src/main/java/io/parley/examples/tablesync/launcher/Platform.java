package io.parley.examples.tablesync.launcher;

/** A kind of application server. */
public enum Platform {
    WILDFLY("WildFly"),
    PAYARA("Payara");

    private final String label;

    Platform(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return label;
    }
}
