package io.parley.examples.tablesync;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Serves {@link TableResource} under /api. */
@ApplicationPath("api")
public class RestApplication extends Application {}
