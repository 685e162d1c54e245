/** Fixtures that the tests of several modules share. It uses no other part of Parley, and is never shipped. */
@NullMarked
package io.parley.testkit;

import org.jspecify.annotations.NullMarked;
