//! Unpacking gzip.

use std::io::{BufReader, Read};

use flate2::bufread::MultiGzDecoder;

/// The content of the gzip stream `packed`, with all its members. Reading fails if it is cut off or damaged.
pub fn gunzip(packed: impl Read) -> impl Read {
    MultiGzDecoder::new(BufReader::with_capacity(1 << 16, packed))
}
