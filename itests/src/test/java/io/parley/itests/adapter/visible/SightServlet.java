package io.parley.itests.adapter.visible;

import io.parley.api.Dialogs;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URL;
import java.util.stream.Stream;

/** Uses the API, and prints which of the given classes it gets from Parley's files. */
@WebServlet("/sight")
public class SightServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Inject
    private JMSContext context;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Dialogs.of(context).execute("PRINT 'the API works'");
        response.getWriter()
                .print(Stream.of(request.getParameterValues("class"))
                        .filter(this::isParleys)
                        .toList());
    }

    private boolean isParleys(String name) {
        URL file = getClass().getResource("/" + name.replace('.', '/') + ".class");
        return file != null && file.toString().matches(".*/parley(-api|-adapter|[.]rar|/[^/]*[.]jar).*");
    }
}
