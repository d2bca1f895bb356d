//! Follows the nesting of XES and MXML, and files each value under its event or case.

use std::fmt::Display;
use std::mem::take;

use memchr::{memchr, memchr_iter};
use quick_xml::errors::Error as XmlError;
use rustc_hash::FxHashMap;

use super::MAX_DEPTH;
use super::columns::{Content, Kind};
use super::tags::{self, Element, Markup, Tag, Value};
use crate::log::{MAX_FIELD_BYTES, wrong_encoding};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Case,
    Event,
}

/// What the children of an open element belong to.
#[derive(Clone, PartialEq)]
enum Scope {
    Log,
    Row(Owner),
    /// They are nested in the attribute with this path, and named `path/key`.
    Attribute(Owner, Box<str>),
    /// They are the items of the list with this key.
    List(Owner, Box<str>),
    Field {
        owner: Owner,
        key: Box<str>,
        is_date: bool,
    },
    Ignored,
}

/// Parses text that may stop and resume anywhere.
#[derive(Clone, Default)]
pub struct Parser {
    content: Content,
    /// The hash of the name, and the scope, of each open element.
    open: Vec<(u64, Scope)>,
    /// What was open when the first case began.
    around_cases: Option<Vec<(u64, Scope)>>,
    has_root: bool,
    field_text: String,
    unfinished: Vec<u8>,
    lines: usize,
}

impl Parser {
    pub fn feed(&mut self, piece: &[u8]) -> Result<()> {
        let mut joined = take(&mut self.unfinished);
        let text = if joined.is_empty() {
            piece
        } else {
            joined.extend_from_slice(piece);
            &joined
        };
        let mut rest = text;
        let outcome = self.parse(&mut rest);
        self.lines += memchr_iter(b'\n', &text[..text.len() - rest.len()]).count();
        self.unfinished = rest.to_vec();
        outcome.and_then(|()| within_limit(rest.len())).map_err(|error| match error {
            Error::Log(cause) if self.has_root => Error::Log(format!("line {}: {cause}", self.lines + 1)),
            Error::Limit(cause) => Error::Limit(format!("line {}: {cause}", self.lines + 1)),
            other => other,
        })
    }

    /// An empty parser that stands between two cases of this document, once a case has been seen.
    pub fn between_cases(&self) -> Option<Self> {
        Some(Self { open: self.around_cases.clone()?, has_root: true, ..Self::default() })
    }

    pub fn stands_at(&self, other: &Self) -> bool {
        self.unfinished.is_empty() && self.open == other.open
    }

    /// Goes on from where `later` stopped, which began where this parser stands.
    pub fn absorb(&mut self, later: Self) -> Result<()> {
        (self.open, self.field_text, self.unfinished) = (later.open, later.field_text, later.unfinished);
        self.lines += later.lines;
        self.content.append(later.content)
    }

    /// Hands over the content, unless that would split a case.
    pub fn take_whole_cases(&mut self) -> Option<Content> {
        if self.content.cases.rows == 0 || self.open.iter().any(|(_, scope)| *scope != Scope::Log) {
            return None;
        }
        let Content { classifiers, log_attributes, is_mxml, .. } = &self.content;
        let (classifiers, log_attributes) = (classifiers.clone(), log_attributes.clone());
        let header = Content { classifiers, log_attributes, is_mxml: *is_mxml, ..Content::default() };
        Some(std::mem::replace(&mut self.content, header))
    }

    pub fn finish(self) -> Result<Content> {
        if !self.has_root {
            return Err(Error::Log(
                "there is no <log> or <WorkflowLog> element: the file is cut off or is no log".into(),
            ));
        }
        if !self.open.is_empty() || !self.unfinished.is_empty() {
            return Err(Error::Log(format!("the file is cut off at line {}; export or copy it again", self.lines + 1)));
        }
        Ok(self.content)
    }

    /// Parses as much of `rest` as is whole. On an error, `rest` starts at the fault.
    fn parse<'a>(&mut self, rest: &mut &'a [u8]) -> Result<()> {
        // Logs repeat a few tags endlessly, so each distinct one is parsed only once.
        let mut known = FxHashMap::<&'a [u8], Tag>::default();
        loop {
            let gap = rest.iter().position(|&byte| byte == b'<');
            if self.in_field() {
                let Some(gap) = gap else { return Ok(()) };
                let text = str::from_utf8(&rest[..gap]).map_err(|_| wrong_encoding())?;
                self.add_text(&quick_xml::escape::unescape(text).map_err(malformed)?)?;
            }
            *rest = &rest[gap.unwrap_or(rest.len())..];
            let Some(end) = memchr(b'>', rest) else { return Ok(()) };
            let (tag, length) = if let Some(&tag) = known.get(&rest[..=end]) {
                (Some(tag), end + 1)
            } else {
                let Some((markup, length)) = tags::read(rest, &mut self.content).map_err(xml_error)? else {
                    return Ok(());
                };
                within_limit(length)?;
                match markup {
                    Markup::Tag(tag) => (Some(*known.entry(&rest[..length]).or_insert(tag)), length),
                    Markup::CData(text) if self.in_field() => (self.add_text(&text).map(|()| None)?, length),
                    _ => (None, length),
                }
            };
            match tag {
                Some(Tag::Start { name, element, is_empty }) => self.start(name, element, is_empty, &rest[..length])?,
                Some(Tag::End { name }) => self.end(name, &rest[..length])?,
                None => {}
            }
            *rest = &rest[length..];
        }
    }

    fn start(&mut self, name: u64, element: Element, is_empty: bool, source: &[u8]) -> Result<()> {
        let scope = match (self.open.last().map(|(_, scope)| scope), element) {
            (Some(&Scope::Row(owner)), Element::Attribute { key, value }) if is_empty => {
                return value.map_or(Ok(()), |value| self.set(owner, key, value));
            }
            (Some(Scope::Row(Owner::Case)), Element::Event) => {
                self.content.events.add_rows(1)?;
                Scope::Row(Owner::Event)
            }
            (Some(Scope::Log), _) => self.start_in_log(element)?,
            (None, Element::Root { is_mxml }) if !self.has_root => {
                (self.has_root, self.content.is_mxml) = (true, is_mxml);
                Scope::Log
            }
            (None, _) if !self.has_root => {
                return Err(Error::Log(format!("this is not an XES or MXML log: it starts with {}", quote(source))));
            }
            (None, _) => return Err(malformed(format!("{} follows the end of the log", quote(source)))),
            (Some(_), Element::Case { .. } | Element::Event) => {
                return Err(malformed(format!("an end tag is missing before {}", quote(source))));
            }
            (Some(scope), _) => self.start_in_row(scope.clone(), element, source)?,
        };
        if self.open.len() == MAX_DEPTH {
            return Err(Error::Limit(format!("elements are nested deeper than the limit of {MAX_DEPTH}")));
        }
        if !is_empty {
            self.open.push((name, scope));
        }
        Ok(())
    }

    fn start_in_log(&mut self, element: Element) -> Result<Scope> {
        let content = &mut self.content;
        match element {
            Element::Case { name } => {
                self.around_cases.get_or_insert_with(|| self.open.clone());
                content.cases.add_rows(1)?;
                content.first_events.push(content.events.rows);
                name.map_or(Ok(()), |(key, value)| self.set(Owner::Case, key, value))?;
                return Ok(Scope::Row(Owner::Case));
            }
            Element::Group => return Ok(Scope::Log),
            Element::Event => content.loose_events += 1,
            Element::Classifier { name, keys } => {
                content.classifiers.push((content.text(name).into(), content.text(keys).into()));
            }
            Element::Attribute { key, value: Some(Value { kind: Kind::Text, bits, .. }) } => {
                content.log_attributes.push((content.text(key).into(), content.text(bits as u32).into()));
            }
            _ => {}
        }
        Ok(Scope::Ignored)
    }

    fn start_in_row(&mut self, scope: Scope, element: Element, source: &[u8]) -> Result<Scope> {
        let path = |key| {
            let key = self.content.text(key);
            let path = if let Scope::Attribute(_, parent) = &scope { format!("{parent}/{key}") } else { key.into() };
            within_limit(path.len()).map(|()| path.into_boxed_str())
        };
        Ok(match (&scope, element) {
            (&Scope::Row(owner) | &Scope::Attribute(owner, _), Element::Attribute { key, value }) => {
                let path = path(key)?;
                let key = self.content.word(&path);
                value.map_or(Ok(()), |value| self.set(owner, key, value))?;
                Scope::Attribute(owner, path)
            }
            (&Scope::Row(owner) | &Scope::Attribute(owner, _), Element::List { key }) => {
                let path = path(key)?;
                let key = self.content.word(&path);
                self.set(owner, key, Value { kind: Kind::List, bits: 0, nanos: 0 })?;
                Scope::List(owner, path)
            }
            (&Scope::Row(owner), Element::Field { key, is_date }) => Scope::Field { owner, key: path(key)?, is_date },
            (Scope::List(owner, key), Element::Attribute { .. }) => {
                if let Some(item) = tags::written_value(source) {
                    let (key, item) = (self.content.word(key), self.content.word(&item));
                    self.set(*owner, key, Value { kind: Kind::Item, bits: item.into(), nanos: 0 })?;
                }
                scope
            }
            (Scope::Field { .. }, _) => Scope::Ignored,
            _ => scope,
        })
    }

    fn end(&mut self, name: u64, source: &[u8]) -> Result<()> {
        match self.open.pop().filter(|(open, _)| *open == name) {
            None => Err(malformed(format!("{} does not match the element that is open", quote(source)))),
            Some((_, Scope::Field { owner, key, is_date })) => {
                let key = self.content.word(&key);
                let kind = if is_date { "date" } else { "string" };
                let value = tags::value(kind, self.field_text.trim_ascii(), &mut self.content);
                self.field_text.clear();
                value.map_or(Ok(()), |value| self.set(owner, key, value))
            }
            Some(_) => Ok(()),
        }
    }

    #[inline]
    fn set(&mut self, owner: Owner, key: u32, value: Value) -> Result<()> {
        let columns = if owner == Owner::Case { &mut self.content.cases } else { &mut self.content.events };
        columns.set(key, value.kind, value.bits)?;
        if value.nanos == 0 { Ok(()) } else { columns.set(key, Kind::Nanoseconds, value.nanos.into()) }
    }

    fn in_field(&self) -> bool {
        matches!(self.open.last(), Some((_, Scope::Field { .. })))
    }

    fn add_text(&mut self, text: &str) -> Result<()> {
        self.field_text.push_str(text);
        within_limit(self.field_text.len())
    }
}

fn within_limit(length: usize) -> Result<()> {
    if length > MAX_FIELD_BYTES {
        return Err(Error::Limit(format!("a tag or value is longer than the limit of {MAX_FIELD_BYTES} bytes")));
    }
    Ok(())
}

fn xml_error(error: XmlError) -> Error {
    if matches!(error, XmlError::Encoding(_)) { wrong_encoding() } else { malformed(error) }
}

fn malformed(cause: impl Display) -> Error {
    Error::Log(format!("malformed XML: {}", cause.to_string().escape_debug().take(200).collect::<String>()))
}

/// The start of a tag, up to its first attribute.
fn quote(source: &[u8]) -> String {
    let name: Vec<u8> = source.iter().copied().take_while(|&b| b.is_ascii_graphic() && b != b'>').take(40).collect();
    format!("{}>", String::from_utf8_lossy(&name))
}
