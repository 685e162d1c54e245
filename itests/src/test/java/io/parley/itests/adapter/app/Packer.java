package io.parley.itests.adapter.app;

import io.parley.api.BatchListener;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.Message;
import java.util.List;

/** Notes each batch as one row. It fails a batch of several that has "bad" in it. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "Parcels"),
            @ActivationConfigProperty(propertyName = "maxBatch", propertyValue = "3")
        })
public class Packer implements BatchListener {
    @Inject
    private Ledger ledger;

    @Override
    public void onMessages(List<Message> messages) {
        List<String> bodies = messages.stream().map(Bodies::of).toList();
        ledger.insert("batches", String.join("+", bodies));
        if (bodies.size() > 1 && bodies.contains("bad")) {
            throw new EJBException("This failure is part of the test");
        }
    }
}
