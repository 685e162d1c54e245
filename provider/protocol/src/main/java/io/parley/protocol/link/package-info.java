/**
 * The frames between linked instances, and what they are sealed with. It may use {@code protocol}, {@code catalog} and
 * {@code codec}.
 */
@NullMarked
package io.parley.protocol.link;

import org.jspecify.annotations.NullMarked;
