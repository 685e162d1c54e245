package io.parley.rar;

import jakarta.resource.spi.ConnectionRequestInfo;
import org.jspecify.annotations.Nullable;

/** Who a connection is for. With no name, it is the adapter's own login. */
record Login(@Nullable String user, @Nullable String password) implements ConnectionRequestInfo {
    static final Login ADAPTER = new Login(null, null);

    /** WildFly recovers only connections that have a login, so its recovery is given this name for the adapter's. */
    private static final String ADAPTER_NAME = "(adapter)";

    static Login of(@Nullable String user, @Nullable String password) {
        return user == null || user.isBlank() || user.equals(ADAPTER_NAME) ? ADAPTER : new Login(user, password);
    }

    Login or(Login other) {
        return user == null ? other : this;
    }

    @Override
    public String toString() {
        return String.valueOf(user);
    }
}
