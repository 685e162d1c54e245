/**
 * What a commit or a rollback does to messages, dialogs and definitions. It may use {@code queue} and the packages
 * below that.
 */
@NullMarked
package io.parley.engine.commit;

import org.jspecify.annotations.NullMarked;
