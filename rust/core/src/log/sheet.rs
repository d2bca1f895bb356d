//! How far the values of an .xlsx sheet reach, which is known long before the sheet could be loaded.

use memchr::{memchr, memmem};

const CELL: &[u8] = b"c r=\"";

/// The number of filled cells in a stretch of a sheet's XML, and the last column and row that have one.
pub fn extent(xml: &[u8]) -> (u64, u64, u64) {
    let cells = memmem::find_iter(xml, CELL).filter(|&at| matches!(xml[..at].last(), Some(b'<' | b':')));
    let places = cells.filter_map(|at| filled_place(&xml[at + CELL.len()..]));
    places.fold((0, 0, 0), |(cells, width, height), (column, row)| (cells + 1, width.max(column), height.max(row)))
}

/// The column and row of the cell whose tag goes on as `B7" t="s">`, unless it is empty.
fn filled_place(tag: &[u8]) -> Option<(u64, u64)> {
    let tag = &tag[..memchr(b'>', &tag[..tag.len().min(1000)])?];
    let number = |number: u64, (base, digit): (u64, u8)| number.saturating_mul(base).saturating_add(digit.into());
    let (letters, rest) = tag.split_at(tag.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    let column = letters.iter().map(|letter| (26, letter.to_ascii_uppercase() - b'A' + 1)).fold(0, number);
    let row = rest.iter().take_while(|byte| byte.is_ascii_digit()).map(|digit| (10, digit - b'0')).fold(0, number);
    (!tag.ends_with(b"/")).then_some((column, row))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_filled_cells_count() {
        let xml = br#"<c r="AB2" t="s"><v>1</v></c><c r="XFD9" s="1"/><x:c r="A17"><v>c r="Z99"></v></x:c><c r="Z"#;
        assert_eq!(super::extent(xml), (2, 28, 17));
    }
}
