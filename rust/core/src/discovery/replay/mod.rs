//! The default objectives: alignment fitness, precision and size.
