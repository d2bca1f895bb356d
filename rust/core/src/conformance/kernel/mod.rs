//! Exact alignments and precision over the prefix trie of a log.
