/**
 * Specializes a method's bytecode for the values that its calls bring.
 *
 * <p>{@link Bindings} reads which values those are. {@link Flow} and {@link Evaluator} then run the method on
 * {@link Value}s that are constants where they can be. They take decided branches, unroll loops, enter callees and
 * keep small arrays in cells, and what they can't decide is left over as {@link Op}s, in the original's order.
 * {@link Routine} drops the unused ones, {@link Outliner} splits what is too large for HotSpot to compile, and
 * {@link ClassMaker} writes a hidden class, whose entry tests all that was assumed.
 */
package weft.specialize;
