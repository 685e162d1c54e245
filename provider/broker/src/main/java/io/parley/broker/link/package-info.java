/**
 * Joins the engine to the network for links between instances. It may use {@code options} and {@code storage}, and the
 * modules {@code content}, {@code engine}, {@code protocol}, {@code sql} and {@code wire}.
 */
@NullMarked
package io.parley.broker.link;

import org.jspecify.annotations.NullMarked;
