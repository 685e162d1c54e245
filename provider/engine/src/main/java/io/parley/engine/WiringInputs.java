package io.parley.engine;

import io.parley.engine.host.EngineSettings;
import io.parley.engine.host.Host;

/** What the parts are built from. A superclass sets these before the field initialisers of {@link Wiring} run. */
abstract class WiringInputs {
    final Host host;
    final EngineSettings settings;
    final long firstTransaction;

    WiringInputs(Host host, EngineSettings settings, long firstTransaction) {
        this.host = host;
        this.settings = settings;
        this.firstTransaction = firstTransaction;
    }
}
