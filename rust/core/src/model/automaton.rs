//! Deterministic automata: the language of a model, in the form that alignments need.
