/**
 * What {@code weir demo} puts around an ordinary node: a sample upstream behind it, a sample
 * policy, and sample clients in front. The tutorials use the upstream alone.
 */
@NullMarked
package dev.weir.app.demo;

import org.jspecify.annotations.NullMarked;
