package io.parley.examples.tablesync.launcher;

import java.io.IOException;
import java.util.List;

/** A server's directory, with Parley and the application in it. */
interface Installation {
    List<String> command();

    /** Call before each start. */
    void forgetBoot() throws IOException;

    /** Begins with "success" or "error" once the server has booted and tried every deployment. */
    String bootOutcome();
}
