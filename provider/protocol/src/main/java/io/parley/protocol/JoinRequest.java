package io.parley.protocol;

import io.parley.protocol.Request.Done;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.codec.Tag;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The requests of those who commit with a database, and of those who probe one. */
public sealed interface JoinRequest<R> extends Request.Joining<R> {
    /** Prepares a branch, or with none a local transaction. False means read-only, with no second phase to come. */
    @Tag(52)
    record Prepare(long transaction, @Nullable Branch branch, Join join) implements JoinRequest<Boolean> {}

    /** Has the broker connect to an external data source, create its tables if need be, and check its history. */
    @Tag(53)
    record OpenSource(String database, String source) implements JoinRequest<Join.Opened> {}

    /** Finds an external data source, for a caller who may use it. */
    record FindSource(String database, String source) implements JoinRequest<Definition.DataSource> {}

    /** Asks for the {@link Join.Duties} on external data sources, or else on those of application servers. */
    @Tag(54)
    record ListDuties(boolean external) implements JoinRequest<Join.Duties> {}

    /** Asks for the latest marker that a table is known to have committed. The list has one or none. */
    @Tag(55)
    record GetLatest(UUID identity) implements JoinRequest<List<Join.Latest>> {}

    /** Gives the result of a probe, with the point of the table's last sweep. Harmless if the branch has ended. */
    @Tag(56)
    record Probed(Branch branch, boolean found, Join.@Nullable Point swept) implements JoinRequest<Done> {}

    /** Says that each XA data source of a decided branch has its outcome. Harmless if the branch has ended. */
    @Tag(57)
    record Finish(Branch branch) implements JoinRequest<Done> {}

    /** Asks to delete markers, and gives the point of the table's last sweep. */
    @Tag(58)
    record Sweep(UUID identity, Join.@Nullable Point swept) implements JoinRequest<Join.Clearance> {}

    /** Says why a branch cannot be settled yet. */
    @Tag(59)
    record Stall(Branch branch, String reason) implements JoinRequest<Done> {}

    /** Says that a table's database has lost history. Its joined commits stop for as long as this is repeated. */
    @Tag(60)
    record Halt(UUID identity, String reason) implements JoinRequest<Done> {}

    /** Lists the reasons for such stops. */
    @Tag(61)
    record ListHalts() implements JoinRequest<List<String>> {}

    /** Asks what became of a joined commit. */
    @Tag(62)
    record GetVerdict(Branch branch) implements JoinRequest<Join.Verdict> {}

    /** Lists the external data sources of all databases. */
    record ListSources() implements JoinRequest<List<Join.Defined>> {}

    /** Asks where the broker's history stands. */
    record GetPoint() implements JoinRequest<Join.Point> {}

    /** Asks whether a point is in the broker's history. */
    record HasPoint(Join.Point point) implements JoinRequest<Boolean> {}

    /** Moves the log to the current format, if every node reads it. Answers true once that format is in use. */
    record RaiseFormat() implements JoinRequest<Boolean> {}
}
