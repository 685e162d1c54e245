package io.parley.protocol.catalog;

import io.parley.protocol.catalog.Definition.Contract;
import io.parley.protocol.catalog.Definition.MessageType;
import io.parley.protocol.catalog.Definition.Queue;
import io.parley.protocol.catalog.Definition.SentBy;
import io.parley.protocol.catalog.Definition.Service;
import io.parley.protocol.catalog.Definition.Usage;
import io.parley.protocol.catalog.Definition.Validation;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The objects that every database has (NAM-5). They are never stored, so a release can add to them. */
public final class BuiltIns {
    public static final String DEFAULT = "DEFAULT";
    public static final String DEFAULT_DATABASE = "parley";
    public static final String MASTER = "master";
    public static final String MSDB = "msdb";
    public static final List<String> DATABASES = List.of(MASTER, MSDB, DEFAULT_DATABASE);

    private static final String BROKER = "http://schemas.microsoft.com/SQL/ServiceBroker/";
    private static final String NOTIFICATIONS = "http://schemas.microsoft.com/SQL/Notifications/";
    public static final String CONFIGURATION = BROKER + "BrokerConfigurationNotice";
    private static final String DIAGNOSTIC = BROKER + "ServiceDiagnostic";

    public static final String ERROR = BROKER + "Error";
    public static final String END_DIALOG = BROKER + "EndDialog";
    public static final String DIALOG_TIMER = BROKER + "DialogTimer";

    /** Travels in place of a message that damage has destroyed. No application sees it. */
    public static final String LOST = "//parley/Lost";

    public static final String BROKER_SERVICE = BROKER + "ServiceBroker";
    public static final String CONFIGURATION_SERVICE = "SQL/ServiceBroker/BrokerConfiguration";
    public static final String EVENT = NOTIFICATIONS + "EventNotification";
    public static final String EVENT_CONTRACT = NOTIFICATIONS + "PostEventNotification";
    public static final String EVENT_SERVICE = NOTIFICATIONS + "EventNotificationService";

    /** Initiates when a JMS sender names no service of its own. */
    public static final String CLIENT_SERVICE = "//parley/Client";

    public static final String CLIENT_QUEUE = "ParleyClientQueue";
    public static final String DEAD_LETTERS = "ParleyDeadLetters";

    private static final Map<Kind, Map<String, Entry>> ENTRIES = new EnumMap<>(Kind.class);

    static {
        type(ERROR, Validation.WELL_FORMED_XML);
        type(END_DIALOG, Validation.EMPTY);
        Usage query = xml(NOTIFICATIONS + "QueryNotification", SentBy.INITIATOR);
        Usage event = xml(EVENT, SentBy.INITIATOR);
        type(DIALOG_TIMER, Validation.EMPTY);
        add(new Contract(NOTIFICATIONS + "PostQueryNotification", List.of(query)));
        add(new Contract(EVENT_CONTRACT, List.of(event)));
        add(new Contract(
                CONFIGURATION,
                List.of(
                        xml(CONFIGURATION + "/MissingRoute", SentBy.INITIATOR),
                        xml(CONFIGURATION + "/FailedRoute", SentBy.INITIATOR),
                        xml(CONFIGURATION + "/MissingRemoteServiceBinding", SentBy.INITIATOR),
                        xml(CONFIGURATION + "/FailedRemoteServiceBinding", SentBy.INITIATOR))));
        add(new Contract(BROKER + "ServiceEcho", List.of(any(BROKER + "ServiceEcho/Echo"))));
        add(new Contract(
                DIAGNOSTIC,
                List.of(
                        xml(DIAGNOSTIC + "/Query", SentBy.INITIATOR),
                        xml(DIAGNOSTIC + "/Status", SentBy.TARGET),
                        any(DIAGNOSTIC + "/Description"))));
        add(new Contract(DEFAULT, List.of(any(DEFAULT))));
        service(NOTIFICATIONS + "QueryNotificationService", "QueryNotificationErrorsQueue");
        service(EVENT_SERVICE, "EventNotificationErrorsQueue");
        service(BROKER_SERVICE, "ServiceBrokerQueue");
        service(CLIENT_SERVICE, CLIENT_QUEUE);
        add(new Queue(DEAD_LETTERS, true, false, new PoisonHandling(PoisonAction.NONE, 10, 500)));
    }

    private BuiltIns() {}

    /** The built-in objects of a kind, by key. */
    public static Map<String, Entry> of(Kind kind) {
        return ENTRIES.getOrDefault(kind, Map.of());
    }

    public static boolean isSystemType(String type) {
        return type.equals(ERROR) || type.equals(END_DIALOG) || type.equals(DIALOG_TIMER) || type.equals(LOST);
    }

    private static Usage xml(String name, SentBy sentBy) {
        type(name, Validation.WELL_FORMED_XML);
        return new Usage(name, sentBy);
    }

    private static Usage any(String name) {
        type(name, Validation.NONE);
        return new Usage(name, SentBy.ANY);
    }

    private static void type(String name, Validation validation) {
        add(new MessageType(name, validation, null));
    }

    private static void service(String name, String queue) {
        add(new Queue(queue, true, false, PoisonHandling.RETRY));
        add(new Service(name, queue, List.of()));
    }

    private static void add(Definition definition) {
        Map<String, Entry> entries = ENTRIES.computeIfAbsent(definition.kind(), kind -> new LinkedHashMap<>());
        entries.put(definition.kind().key(definition.name()), new Entry("", entries.size() + 1, definition, null));
    }
}
