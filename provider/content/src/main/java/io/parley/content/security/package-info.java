/**
 * The cryptography of passwords, keys, certificates and sealed dialogs. It may use the modules {@code protocol},
 * {@code sql} and {@code wire}.
 */
@NullMarked
package io.parley.content.security;

import org.jspecify.annotations.NullMarked;
