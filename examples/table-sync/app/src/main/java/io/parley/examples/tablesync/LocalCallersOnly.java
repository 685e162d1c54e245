package io.parley.examples.tablesync;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.Provider;

/** The example has no login, so keep out other sites that are open in the user's browser. */
@Provider
public class LocalCallersOnly implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
        String host = request.getUriInfo().getRequestUri().getHost();
        if (request.getHeaderString("Origin") != null || !"127.0.0.1".equals(host)) {
            request.abortWith(Response.status(Response.Status.FORBIDDEN)
                    .type(MediaType.TEXT_PLAIN)
                    .entity("This API does not answer web pages. Call it from a program, at 127.0.0.1.")
                    .build());
        }
    }
}
