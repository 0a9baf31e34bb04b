//! Ints, tuples, layouts and tensors, and the operations on them.
