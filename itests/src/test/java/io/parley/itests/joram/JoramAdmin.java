package io.parley.itests.joram;

import java.util.ArrayList;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.objectweb.jtests.jms.admin.Admin;

/** Declares the suite's objects to Parley's JNDI context. The broker creates them on first use. */
public final class JoramAdmin implements Admin {
    static String url;

    private final Hashtable<String, String> environment =
            new Hashtable<>(Map.of(Context.INITIAL_CONTEXT_FACTORY, "io.parley.jndi.ParleyContextFactory"));
    private final List<Context> contexts = new ArrayList<>();

    @Override
    public String getName() {
        return "Parley";
    }

    @Override
    public Context createContext() throws NamingException {
        contexts.add(new InitialContext(environment));
        return contexts.get(contexts.size() - 1);
    }

    @Override
    public void createConnectionFactory(String name) {
        environment.put("connectionFactory." + name, url);
    }

    @Override
    public void deleteConnectionFactory(String name) {
        environment.remove("connectionFactory." + name);
    }

    @Override
    public void createQueueConnectionFactory(String name) {
        environment.put("connectionFactory." + name, url);
    }

    @Override
    public void deleteQueueConnectionFactory(String name) {
        environment.remove("connectionFactory." + name);
    }

    @Override
    public void createTopicConnectionFactory(String name) {
        environment.put("connectionFactory." + name, url);
    }

    @Override
    public void deleteTopicConnectionFactory(String name) {
        environment.remove("connectionFactory." + name);
    }

    @Override
    public void createQueue(String name) {
        environment.put("queue." + name, name);
    }

    @Override
    public void deleteQueue(String name) {
        environment.remove("queue." + name);
    }

    @Override
    public void createTopic(String name) {
        environment.put("topic." + name, name);
    }

    @Override
    public void deleteTopic(String name) {
        environment.remove("topic." + name);
    }

    @Override
    public void startServer() {}

    @Override
    public void stopServer() {}

    @Override
    public void start() {}

    @Override
    public void stop() throws NamingException {
        for (Context context : contexts) {
            context.close();
        }
    }
}
