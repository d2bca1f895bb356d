//! Text that a spreadsheet could take for a formula is written with a leading apostrophe.

/// Apostrophes before the sign count too, so that taking one off always gives the original text back.
#[inline]
pub(super) fn needs_apostrophe(text: &str) -> bool {
    matches!(text.bytes().find(|&byte| byte != b'\''), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r'))
}

/// The text that was written as `text`.
pub fn without_apostrophe(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(text)
}
