package io.parley.cli;

import io.parley.protocol.Branch;
import io.parley.protocol.InDoubt;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley in-doubt}. */
@Command(
        name = "in-doubt",
        description =
                "Lists the XA branches that are prepared and not finished, or finishes one. Do that only if its transaction manager cannot, and as its other resources did.",
        sortOptions = false,
        sortSynopsis = false)
final class InDoubtCommand implements Runnable {
    @Mixin
    private BrokerTarget target = new BrokerTarget();

    @Option(names = "--commit", paramLabel = "XID", description = "Commit this branch.")
    private @Nullable String commit;

    @Option(names = "--rollback", paramLabel = "XID", description = "Roll it back.")
    private @Nullable String rollback;

    @Option(
            names = "--forget",
            paramLabel = "XID",
            description = "Drop the record of such a decision, if its transaction manager will never ask.")
    private @Nullable String forget;

    @Override
    public void run() {
        List<Request<Request.Done>> requests = Stream.<Request<Request.Done>>of(
                        commit == null ? null : new OperatorRequest.Decide(Branch.parse(commit), true),
                        rollback == null ? null : new OperatorRequest.Decide(Branch.parse(rollback), false),
                        forget == null ? null : new Request.XaForget(Branch.parse(forget)))
                .filter(Objects::nonNull)
                .toList();
        if (requests.size() > 1) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "Give one of --commit, --rollback and --forget.");
        }
        try (Port port = target.open(false)) {
            requests.forEach(port::call);
            List<InDoubt> branches = port.call(new OperatorRequest.ListInDoubt());
            if (branches.isEmpty()) {
                System.err.println("No branch is in doubt.");
            }
            branches.forEach(each -> System.out.println(describe(each)));
        }
    }

    private static String describe(InDoubt each) {
        String state = each.committed() == null
                ? "in doubt"
                : each.committed() ? "committed by an operator" : "rolled back by an operator";
        String work = each.committed() == null
                ? ", received " + each.received() + ", sent " + each.sent() + ": "
                        + String.join(", ", each.destinations())
                : "";
        return (each.branch() + " " + state + " since " + Instant.ofEpochMilli(each.sinceMillis())
                        + (each.login() == null ? "" : ", login " + each.login()) + work
                        + (each.waitsFor() == null ? "" : ". " + each.waitsFor()))
                .replaceAll("\\p{Cntrl}", " ");
    }
}
