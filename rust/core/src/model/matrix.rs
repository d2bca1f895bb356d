//! Bit-packed causality matrices.
