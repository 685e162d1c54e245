package io.parley.jms;

import io.parley.api.ParleyException;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageNotWriteableRuntimeException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import org.jspecify.annotations.Nullable;

/** The one place where the broker's refusals become JMS exceptions. The error code is the error number. */
public final class Failures {
    private static final int MAX_CAUSES = 16;

    private Failures() {}

    /** Something that may fail in the classic API's way. */
    public interface Call<T extends @Nullable Object> {
        T run() throws JMSException;
    }

    /** The same, without a result. */
    public interface Action {
        void run() throws JMSException;
    }

    public static JMSException checked(BrokerException failure) {
        String message = failure.getMessage();
        String code = Integer.toString(failure.number());
        JMSException translated = switch (failure.number()) {
            case Errors.OBJECT_NOT_FOUND,
                    Errors.SERVICE_NOT_FOUND,
                    Errors.CONTRACT_NOT_FOUND,
                    Errors.HANDLE_NOT_FOUND,
                    Errors.GROUP_NOT_FOUND,
                    Errors.BAD_DESTINATION,
                    Errors.BAD_SERVICE_NAME -> new InvalidDestinationException(message, code);
            case Errors.ROLLED_BACK, Errors.DEADLOCK -> new TransactionRolledBackException(message, code);
            case Errors.DISK_FULL, Errors.LIMIT, Errors.MESSAGE_TOO_LARGE ->
                new ResourceAllocationException(message, code);
            case Errors.LOGIN_FAILED, Errors.PERMISSION_DENIED -> new JMSSecurityException(message, code);
            case Errors.BAD_SELECTOR -> new InvalidSelectorException(message, code);
            case Errors.CLIENT_ID_IN_USE -> new InvalidClientIDException(message, code);
            case Errors.ILLEGAL_STATE -> new jakarta.jms.IllegalStateException(message, code);
            default -> new JMSException(message, code);
        };
        if (failure.getCause() instanceof Exception cause) {
            translated.setLinkedException(cause);
            translated.initCause(cause);
        }
        return translated;
    }

    public static JMSRuntimeException unchecked(JMSException e) {
        String message = e.getMessage();
        String code = e.getErrorCode();
        if (e instanceof InvalidDestinationException) {
            return new InvalidDestinationRuntimeException(message, code, e);
        } else if (e instanceof jakarta.jms.IllegalStateException) {
            return new IllegalStateRuntimeException(message, code, e);
        } else if (e instanceof MessageFormatException) {
            return new MessageFormatRuntimeException(message, code, e);
        } else if (e instanceof MessageNotWriteableException) {
            return new MessageNotWriteableRuntimeException(message, code, e);
        } else if (e instanceof TransactionRolledBackException) {
            return new TransactionRolledBackRuntimeException(message, code, e);
        } else if (e instanceof TransactionInProgressException) {
            return new TransactionInProgressRuntimeException(message, code, e);
        } else if (e instanceof ResourceAllocationException) {
            return new ResourceAllocationRuntimeException(message, code, e);
        } else if (e instanceof JMSSecurityException) {
            return new JMSSecurityRuntimeException(message, code, e);
        } else if (e instanceof InvalidSelectorException) {
            return new InvalidSelectorRuntimeException(message, code, e);
        } else if (e instanceof InvalidClientIDException) {
            return new InvalidClientIDRuntimeException(message, code, e);
        }
        return new JMSRuntimeException(message, code, e);
    }

    /** For the classic API. */
    public static <T extends @Nullable Object> T classic(Call<T> call) throws JMSException {
        try {
            return call.run();
        } catch (BrokerException e) {
            throw checked(e);
        }
    }

    public static void classicRun(Action action) throws JMSException {
        try {
            action.run();
        } catch (BrokerException e) {
            throw checked(e);
        }
    }

    /** For the simplified API. */
    public static <T extends @Nullable Object> T simplified(Call<T> call) {
        try {
            return classic(call);
        } catch (JMSException e) {
            throw unchecked(e);
        }
    }

    public static void simplifiedRun(Action action) {
        try {
            classicRun(action);
        } catch (JMSException e) {
            throw unchecked(e);
        }
    }

    /** For {@code io.parley.api}. */
    public static <T> T api(Call<T> call) {
        try {
            return call.run();
        } catch (BrokerException e) {
            throw new ParleyException(e.number(), e.getMessage(), e.getCause());
        } catch (JMSException e) {
            throw unchecked(e);
        }
    }

    public static void apiRun(Action action) {
        api(() -> {
            action.run();
            return true;
        });
    }

    /** The innermost cause, since containers and frameworks wrap what went wrong. */
    static Throwable rootOf(Throwable failure) {
        Throwable root = failure;
        for (int depth = 0; depth < MAX_CAUSES && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        return root;
    }

    /** Records why a transaction fails. */
    public static Request.Explain explanation(long transaction, Throwable cause) {
        Throwable root = rootOf(cause);
        // Parley's own errors already tell their cause, and the next step too.
        String text = cause instanceof BrokerException ? String.valueOf(cause.getMessage()) : root.toString();
        return new Request.Explain(transaction, text.substring(0, Math.min(text.length(), Limits.DESCRIPTION_CHARS)));
    }

    public static BrokerException illegalState(String message) {
        return new BrokerException(Errors.ILLEGAL_STATE, message);
    }
}
