//! Any bytes, read as XES or MXML and as CSV, must give the same answer however they are cut into blocks.

#![no_main]

use procmine_core::log::{delimited, values, xml};
use procmine_core::{Monitor, Result};

fn read_xml(bytes: &[u8], block: usize) -> Result<xml::Content> {
    let mut reader = xml::Reader::default();
    bytes.chunks(block).try_for_each(|block| reader.feed(block, &Monitor::default()))?;
    reader.finish()
}

fn read_table(bytes: &[u8], block: usize) -> Result<delimited::Table> {
    let mut reader = delimited::Reader::new(delimited::Layout { separator: b',', width: 4, header: b"h".into() }, 1);
    bytes.chunks(block).try_for_each(|block| reader.feed(block, false, &Monitor::default()))?;
    reader.feed(b"", true, &Monitor::default()).map(|()| reader.take())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Rayon hands no work to another thread, which would be slow and hide the coverage.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    let block = 1 + bytes.len() / 3;
    if bytes.starts_with(b"<") {
        assert!(read_xml(bytes, usize::MAX).ok() == read_xml(bytes, block).ok());
    } else {
        let table = read_table(bytes, usize::MAX).ok();
        assert!(table == read_table(bytes, block).ok());
        table.iter().flat_map(|table| &table.columns).for_each(|column| drop(values::infer(&column.words, &Monitor::default())));
    }
});
