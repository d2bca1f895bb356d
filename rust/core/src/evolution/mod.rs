//! Multi-objective evolution of bit strings. Knows nothing of processes.
