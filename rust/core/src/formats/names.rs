//! Names on their way into and out of XML.
//!
//! XML cannot hold most control characters, and a line break in a name is usually only layout. A name that would not
//! come back as it is therefore travels twice: in a legible form for every tool, and percent-encoded for us.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

/// Displays as XML text, fit for an element or a double-quoted attribute.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        while let Some((at, character)) = rest.char_indices().find(|&(_, c)| "&<>\"".contains(c) || is_awkward(c)) {
            out.write_str(&rest[..at])?;
            match character {
                '&' => out.write_str("&amp;")?,
                '<' => out.write_str("&lt;")?,
                '>' => out.write_str("&gt;")?,
                '"' => out.write_str("&quot;")?,
                '\t' | '\n' | '\r' => write!(out, "&#{};", character as u32)?,
                _ => out.write_char(legible(character))?,
            }
            rest = &rest[at + character.len_utf8()..];
        }
        out.write_str(rest)
    }
}

fn is_awkward(character: char) -> bool {
    matches!(character, '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

/// The character itself, or its Unicode control picture if XML forbids it.
fn legible(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' => character,
        '\0'..='\x1f' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// The percent-encoded form of a name, if it needs one.
pub fn exact(name: &str) -> Option<String> {
    (name.trim().is_empty() || name.contains(is_awkward)).then(|| {
        name.bytes().fold(String::new(), |mut encoded, byte| {
            let _ = write!(encoded, "%{byte:02X}");
            encoded
        })
    })
}

/// The name that a file means by `shown`; `None` if it is blank. `exact` counts only while it agrees with `shown`,
/// because another tool may have renamed the element and kept our note.
pub fn read(shown: &str, exact: Option<&str>) -> Option<String> {
    let agrees = |name: &String| name.chars().map(legible).eq(shown.chars());
    exact
        .and_then(percent_decode)
        .filter(agrees)
        .or_else(|| (!shown.trim().is_empty()).then(|| unwrapped(shown).into()))
}

fn percent_decode(encoded: &str) -> Option<String> {
    let bytes: Option<Vec<u8>> = encoded.split('%').skip(1).map(|hex| u8::from_str_radix(hex, 16).ok()).collect();
    String::from_utf8(bytes?).ok()
}

/// Text that an editor has wrapped or indented, on one line.
fn unwrapped(text: &str) -> Cow<'_, str> {
    if !text.contains(['\n', '\r']) {
        return text.into();
    }
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").into()
}

/// A name for a one-line message.
pub fn quoted(name: &str) -> String {
    const LONGEST: usize = 80;
    let shown: String = name.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("'{shown}{}'", if name.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// The first few of `names`, for a one-line message.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let first: Vec<String> = names.by_ref().take(4).map(quoted).collect();
    first.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
