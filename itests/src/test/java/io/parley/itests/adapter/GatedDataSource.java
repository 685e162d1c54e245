package io.parley.itests.adapter;

import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.xa.XAResource;

/**
 * The real driver's XA data source, with gates around prepare and commit. A thread stops for good at the gate that the
 * system property {@code gate.THREAD_ID} names, and says so in {@code stalled.THREAD_ID}.
 */
public class GatedDataSource implements XADataSource {
    private String url;

    public static void pass(String gate) {
        long thread = Thread.currentThread().getId();
        if (gate.equals(System.getProperty("gate." + thread))) {
            System.setProperty("stalled." + thread, gate);
            while (true) {
                LockSupport.park();
            }
        }
    }

    public void setURL(String value) {
        url = value;
    }

    public void setUser(String ignored) {}

    public void setPassword(String ignored) {}

    @Override
    public XAConnection getXAConnection() throws SQLException {
        return getXAConnection("sa", "sa");
    }

    @Override
    public XAConnection getXAConnection(String user, String password) throws SQLException {
        try {
            Class<?> type = Class.forName(
                    url.startsWith("jdbc:h2") ? "org.h2.jdbcx.JdbcDataSource" : "org.postgresql.xa.PGXADataSource");
            XADataSource real = (XADataSource) type.getConstructor().newInstance();
            type.getMethod("setURL", String.class).invoke(real, url);
            XAConnection connection = real.getXAConnection(user, password);
            XAResource resource = gated(XAResource.class, connection.getXAResource(), null);
            return gated(XAConnection.class, connection, resource);
        } catch (ReflectiveOperationException e) {
            throw new SQLException(e);
        }
    }

    @Override
    public PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter ignored) {}

    @Override
    public int getLoginTimeout() {
        return 0;
    }

    @Override
    public void setLoginTimeout(int ignored) {}

    @Override
    public Logger getParentLogger() {
        return Logger.getGlobal();
    }

    private static <T> T gated(Class<T> type, T real, XAResource resource) {
        return type.cast(Proxy.newProxyInstance(
                GatedDataSource.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("getXAResource")) {
                        return resource;
                    }
                    if (method.getName().equals("equals") || method.getName().equals("isSameRM")) {
                        return proxy == arguments[0];
                    }
                    pass("before-" + method.getName());
                    try {
                        Object result = method.invoke(real, arguments);
                        pass("after-" + method.getName());
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
