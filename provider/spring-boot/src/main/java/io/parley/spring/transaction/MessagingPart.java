package io.parley.spring.transaction;

import io.parley.jms.Failures;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Branch;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.jms.JmsException;
import org.springframework.jms.UncategorizedJmsException;
import org.springframework.jms.support.JmsUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What one Spring transaction sends and receives. If it has written rows too, this part is prepared before the
 * database commits, and the database's marker decides it. The broker hears nothing of a transaction that does neither.
 */
final class MessagingPart implements TransactionSynchronization {
    private static final Logger LOG = LoggerFactory.getLogger(MessagingPart.class);

    private final SpringTransactions all;
    private final @Nullable MessagingPart outer;
    private final @Nullable PlatformTransactionManager manager;
    private final Supplier<TransactionRows> rows;
    private final Savepoints savepoints = new Savepoints();
    private @Nullable Open open;
    private @Nullable Prepared prepared;
    private @Nullable HeldMessage held;
    private boolean over;

    private record Open(SessionWork work, Port port, long transaction) {}

    private record Prepared(Port port, Branch branch, TransactionRows.Marked marked) {}

    /** @param manager null if it is not a bean, and so does not call {@link #prepare} */
    MessagingPart(
            SpringTransactions all,
            @Nullable PlatformTransactionManager manager,
            Supplier<TransactionRows> rows,
            @Nullable MessagingPart outer) {
        this.all = all;
        this.outer = outer;
        this.manager = manager;
        this.rows = rows;
    }

    void adopt(HeldMessage message) {
        held = message;
        message.adopted = true;
        open = new Open(message.work, message.port, message.transaction);
    }

    long join(Port port) {
        if (over) {
            return Request.NO_TRANSACTION;
        }
        if (open == null) {
            requireOneDatabase();
            SessionWork work = new SessionWork(port, Session.SESSION_TRANSACTED, () -> Request.NO_TRANSACTION);
            open = new Open(work, port, work.transaction());
        }
        savepoints.beforeWork(open.port, open.transaction);
        return open.transaction;
    }

    /** Call when the transaction has done all its work. If it throws, Spring rolls the rows back. */
    void prepare() {
        Open now = open;
        if (now == null) {
            return;
        }
        try {
            now.work.requireWhole();
            TransactionRows.Marked marked = rows.get().mark(manager, now.port);
            if (marked != null) {
                open = null;
                Branch branch = now.work.prepare(marked.marker());
                prepared = branch == null ? null : new Prepared(now.port, branch, marked);
            }
        } catch (BrokerException e) {
            all.refused(e);
            throw translated(
                    e.number() == Errors.CONNECTION_LOST || e.number() == Errors.OUTCOME_UNKNOWN
                            ? new BrokerException(
                                    Errors.ROLLED_BACK,
                                    e.getMessage() + " Rows and messages were rolled back. Run it again.")
                            : e);
        }
    }

    /** First, so that what others send after the commit comes after it. Last, if it must prepare in their midst. */
    @Override
    public int getOrder() {
        return manager == null ? Ordered.LOWEST_PRECEDENCE : Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        TransactionSynchronizationManager.unbindResource(all);
    }

    @Override
    public void resume() {
        TransactionSynchronizationManager.bindResource(all, this);
    }

    @Override
    public void savepoint(Object savepoint) {
        savepoints.add(savepoint);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        Open now = open;
        if (now == null) {
            return;
        }
        try {
            if (!savepoints.rollBackTo(savepoint, now.work, now.port, now.transaction)) {
                // The savepoint is older than this part.
                open = null;
                now.work.rollback(Request.Blame.FAILED, null);
            }
        } catch (BrokerException e) {
            // Thrown from here, it would keep Spring from rolling the rows back. The commit fails instead.
            now.work.abandon(now.transaction, e);
        }
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        if (manager == null) {
            prepare();
        }
    }

    @Override
    public void afterCommit() {
        over = true;
        Prepared branch = prepared;
        Open rest = open;
        prepared = null;
        open = null;
        if (branch != null) {
            commit(branch);
        }
        try {
            if (rest != null) {
                rest.work.commit();
            }
        } catch (BrokerException e) {
            throw translated(e);
        }
        if (held != null) {
            held.committed = true;
        }
    }

    @Override
    public void afterCompletion(int status) {
        TransactionSynchronizationManager.unbindResourceIfPossible(all);
        all.ended(outer);
        if (status == STATUS_COMMITTED && !over) {
            // It was begun by another's afterCommit.
            afterCommit();
        }
        over = true;
        if (prepared != null) {
            // The database may have committed in spite of its error.
            prepared.marked.probeNow().run();
        }
        // A listener's session is rolled back by its caller, who knows the cause.
        if (open != null && (held == null || open.transaction != held.transaction)) {
            open.work.rollback(Request.Blame.FAILED, null);
        }
    }

    /** Spring lets a method take part in the outer transaction without a word, so its messages could not follow its rows. */
    private void requireOneDatabase() {
        for (MessagingPart each = outer; each != null && manager != null; each = each.outer) {
            if (!each.over && each.manager != null && rows.get().areBothOpen(each.manager, manager)) {
                throw new BrokerException(
                        Errors.NOT_ATOMIC,
                        "The thread is in transactions of two data sources, so it is unclear with which its messages must commit."
                                + " Send or receive outside the inner one, or begin that outside the outer one.");
            }
        }
    }

    private static void commit(Prepared branch) {
        try {
            branch.marked.rows().awaitDurable();
            branch.port.call(new Request.XaCommit(branch.branch, false));
        } catch (SQLException | BrokerException e) {
            LOG.debug("The marker has committed, so a probe finishes the commit.", e);
            branch.marked.probeNow().run();
        }
    }

    /** Not a TransactionException, after which Spring would leave the rows as they are. */
    private static JmsException translated(BrokerException failure) {
        JmsException made = JmsUtils.convertJmsAccessException(Failures.checked(failure));
        // That kind would keep the reason to its cause.
        return made instanceof UncategorizedJmsException
                ? new UncategorizedJmsException(failure.getMessage(), made.getCause())
                : made;
    }
}
