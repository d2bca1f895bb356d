//! Packing and unpacking gzip.

use std::io::{self, BufReader, Read, Write};

use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

const LEVEL: u32 = 4;

/// The content of the gzip stream `packed`, with all its members. Reading fails if it is cut off or damaged.
pub fn unpacked(packed: impl Read) -> impl Read {
    MultiGzDecoder::new(BufReader::with_capacity(1 << 16, packed))
}

/// Makes one gzip stream. It holds no name and no time, so the same content gives the same bytes.
pub struct Packer(GzEncoder<Vec<u8>>);

impl Default for Packer {
    fn default() -> Self {
        Self(GzEncoder::new(Vec::new(), flate2::Compression::new(LEVEL)))
    }
}

impl Packer {
    /// Takes the next block, or `None` after the last, and gives the bytes of the stream that are ready.
    pub fn pack(&mut self, block: Option<&[u8]>) -> io::Result<Vec<u8>> {
        match block {
            Some(block) => self.0.write_all(block)?,
            None => self.0.try_finish()?,
        }
        Ok(std::mem::take(self.0.get_mut()))
    }
}
