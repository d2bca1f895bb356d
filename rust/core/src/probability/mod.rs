//! Bayesian networks and Markov chains.
