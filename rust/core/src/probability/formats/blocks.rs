//! The syntax that BIF and Hugin's language share: comments, quoted strings, `head { body }` and `statement;`.

use std::borrow::Cow;

use memchr::{memchr_iter, memchr2, memchr3};

use super::{Result, malformed};
use crate::Monitor;
use crate::formats::names::quoted;

/// What opens a kind of comment, and what closes it.
pub type Comment = (&'static str, &'static str);

/// `text` with Unix line ends, in which a comment leaves only its line breaks behind. All `kinds` start alike.
pub fn without_comments<'a>(text: &'a str, kinds: &[Comment]) -> Cow<'a, str> {
    if text.contains('\r') {
        return without_comments(&text.replace("\r\n", "\n").replace('\r', "\n"), kinds).into_owned().into();
    }
    let (mark, mut kept, mut copied, mut from) = (kinds[0].0.as_bytes()[0], String::new(), 0, 0);
    while let Some(start) = find(text, from, [mark; 2]) {
        from = start + 1;
        if let Some((open, close)) = kinds.iter().find(|(open, _)| text[start..].starts_with(open)) {
            let inside = start + open.len();
            from = text[inside..].find(close).map_or(text.len(), |length| inside + length + close.len());
            kept.push_str(&text[copied..start]);
            kept.push(' ');
            kept.extend(text[start..from].matches('\n'));
            copied = from;
        }
    }
    if copied == 0 { text.into() } else { (kept + &text[copied..]).into() }
}

/// Where either of `wanted` next stands outside a string, from `from` on.
pub fn find(text: &str, mut from: usize, wanted: [u8; 2]) -> Option<usize> {
    loop {
        from += memchr3(wanted[0], wanted[1], b'"', &text.as_bytes()[from..])?;
        if text.as_bytes()[from] != b'"' {
            return Some(from);
        }
        from += string_length(&text[from..]);
    }
}

/// The length of the string that `text` starts with, quotes included. One that is never closed takes the rest.
fn string_length(text: &str) -> usize {
    let mut at = 1;
    while let Some(skipped) = text.as_bytes().get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        if text.as_bytes()[at + skipped] == b'"' {
            return at + skipped + 1;
        }
        at += skipped + 2;
    }
    text.len()
}

/// The strings and the bare words of `text`, which white space or the `separators` part. Quotes are kept.
pub fn tokens(mut text: &str, separators: [char; 2]) -> impl Iterator<Item = &str> {
    let is_gap = move |c: char| c.is_whitespace() || separators.contains(&c);
    std::iter::from_fn(move || {
        let rest = Some(text.trim_start_matches(is_gap)).filter(|rest| !rest.is_empty())?;
        let bare_length = || rest.find(|c| is_gap(c) || c == '"').unwrap_or(rest.len());
        let token;
        (token, text) = rest.split_at(if rest.starts_with('"') { string_length(rest) } else { bare_length() });
        Some(token)
    })
}

/// The text of a string, or the word itself if it has no quotes.
pub fn unquoted(word: &str) -> String {
    let Some(inside) = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return word.into() };
    if !inside.contains('\\') {
        return inside.into();
    }
    inside.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

/// The parts of `body` between semicolons, trimmed, but for the blank ones.
pub fn statements(body: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let parts = std::iter::from_fn(move || {
        let rest = body.get(start..)?;
        let length = find(rest, 0, [b';'; 2]).unwrap_or(rest.len());
        start += length + 1;
        Some(rest[..length].trim())
    });
    parts.filter(|part| !part.is_empty())
}

/// What follows `keyword`, if `text` starts with it as a whole word.
pub fn after<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(keyword)?;
    (!rest.starts_with(|c: char| c.is_alphanumeric() || c == '_')).then(|| rest.trim_start())
}

/// What lies between the parentheses that `text` starts and ends with.
pub fn in_parentheses(text: &str) -> Option<&str> {
    text.strip_prefix('(')?.strip_suffix(')')
}

/// `head { body }`.
pub struct Block<'a> {
    pub head: &'a str,
    pub body: &'a str,
    /// The file up to the body.
    before: &'a str,
}

impl<'a> Block<'a> {
    /// The line on which the head ends.
    pub fn line(&self) -> usize {
        1 + memchr_iter(b'\n', self.before.as_bytes()).count()
    }

    /// The end of the head, for a message.
    pub fn shown_head(&self) -> String {
        quoted(&self.head[self.head.char_indices().nth_back(39).map_or(0, |(start, _)| start)..])
    }

    /// The blocks in its body, which may start with statements. `file` is the text that it was found in.
    pub fn inner(&self, file: &'a str, monitor: &Monitor) -> Result<Vec<Self>> {
        let (text, mut start) = (&file[..self.before.len() + self.body.len()], self.before.len());
        while let Some(end) = find(text, start, *b";{").filter(|&end| text.as_bytes()[end] == b';') {
            start = end + 1;
        }
        blocks(text, start, monitor)
    }
}

/// The outermost blocks of `text`, from `start` on.
pub fn blocks<'a>(text: &'a str, mut start: usize, monitor: &Monitor) -> Result<Vec<Block<'a>>> {
    let trimmed = |part: &'a str| part.trim_matches(|c: char| c.is_whitespace() || c == ';');
    let (mut found, mut depth, mut from, mut body_start) = (Vec::new(), 0usize, start, start);
    let line = |body_start: usize| Block { head: "", body: "", before: &text[..body_start] }.line();
    while let Some(brace) = find(text, from, *b"{}") {
        monitor.check()?;
        from = brace + 1;
        match (text.as_bytes()[brace], depth) {
            (b'{', 0) => (depth, body_start) = (1, from),
            (b'{', _) => depth += 1,
            (_, 0) => return malformed(format!("the block on line {} is closed twice", line(body_start))),
            (_, 1) => {
                let head = trimmed(&text[start..body_start - 1]);
                found.push(Block { head, body: &text[body_start..brace], before: &text[..body_start] });
                (depth, start) = (0, from);
            }
            _ => depth -= 1,
        }
    }
    if !trimmed(&text[start..]).is_empty() {
        let line = line(body_start);
        return malformed(format!("it is cut off after line {line}, or it is not in the format that its suffix names"));
    }
    Ok(found)
}
