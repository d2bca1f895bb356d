//! Bit strings packed into machine words.
