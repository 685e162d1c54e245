package io.parley.examples.tablesync;

import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** On A: inserts rows and sends them to B, in one transaction. B need not be running. */
@Stateless
public class RowSender {
    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Inject
    private Tables tables;

    /**
     * Adds all the rows or none.
     *
     * @param first the number that the first row must get, so that a caller can repeat a request whose answer was
     *     lost; null to append in any case
     * @return false if the table's next row is not {@code first}
     */
    public boolean add(@Nullable Long first, List<List<String>> rows) {
        long number = tables.lock().sent() + 1;
        if (first != null && first != number) {
            return false;
        }
        Queue target =
                context.createQueue("service://table-sync/Target?from=//table-sync/Source&contract=//table-sync/Copy");
        for (List<String> cells : rows) {
            TableRow row = new TableRow(number++, cells);
            tables.insertSent(row);
            context.createProducer()
                    .setJMSType("//table-sync/Row")
                    // One key is one dialog, and a dialog keeps its order.
                    .setProperty("JMSXGroupID", "the-table")
                    .send(target, RowXml.row(row));
        }
        return true;
    }
}
