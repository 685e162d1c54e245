package io.parley.examples.tablesync;

import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables as JSON, for the launcher. */
@Path("/")
@RequestScoped
@Produces(MediaType.APPLICATION_JSON)
public class TableResource {
    @Inject
    private RowSender sender;

    @Inject
    private Tables tables;

    @POST
    @Path("sent")
    @Consumes(MediaType.APPLICATION_JSON)
    public Response add(@QueryParam("first") @Nullable Long first, List<List<String>> rows) {
        boolean added = sender.add(first, rows);
        return Response.status(added ? Response.Status.NO_CONTENT : Response.Status.CONFLICT)
                .build();
    }

    @GET
    @Path("tally")
    public Tables.Tally tally() {
        return tables.tally();
    }

    @GET
    @Path("sent")
    public List<Tables.Sent> sent(@QueryParam("from") long from, @QueryParam("limit") @DefaultValue("100") int limit) {
        return tables.sent(from, limit);
    }

    @GET
    @Path("arrived")
    public List<Tables.Arrived> arrived(
            @QueryParam("from") long from, @QueryParam("limit") @DefaultValue("100") int limit) {
        return tables.arrived(from, limit);
    }
}
