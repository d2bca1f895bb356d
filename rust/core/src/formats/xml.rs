//! A flat, read-only XML tree. Nothing here recurses, so no depth of nesting can overflow the stack.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::errors::IllFormedError;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesRef, Event};
use quick_xml::{Reader, XmlVersion};

use crate::{Error, Result};

const BYTES_PER_ELEMENT: usize = 64;

/// The text of a file, in the encoding that its byte order mark or else its declaration names.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let declared = match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.encoding().and_then(|name| Encoding::for_label(name.ok()?.as_bytes()))
        }
        _ => None,
    };
    // A declaration that is legible as ASCII is not in UTF-16, whatever it says.
    let (text, encoding, malformed) = declared.unwrap_or(UTF_8).output_encoding().decode(bytes);
    if malformed {
        return Err(Error::Model(format!("it is not valid {} text; save it as XML in UTF-8", encoding.name())));
    }
    Ok(text)
}

struct Record<'a> {
    name: &'a str,
    offset: usize,
    attributes: Range<usize>,
    text: Cow<'a, str>,
    /// One past its last descendant.
    end: usize,
}

/// The elements of a file, in document order.
pub struct Document<'a> {
    source: &'a str,
    records: Vec<Record<'a>>,
    attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a str) -> Result<Self> {
        match source.trim_start().chars().next() {
            None => return Err(Error::Model("it is empty".into())),
            Some('<') => {}
            Some(_) => return Err(Error::Model("it is not XML, so neither PNML nor BPMN 2.0".into())),
        }
        // Growing these would take a tenth of the time.
        let expected = source.len() / BYTES_PER_ELEMENT;
        let mut document =
            Self { source, records: Vec::with_capacity(expected), attributes: Vec::with_capacity(expected) };
        let mut reader = Reader::from_str(source);
        let mut open: Vec<usize> = Vec::new();
        loop {
            let offset = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| document.broken(&reader, error))?;
            let text = match event {
                Event::Start(ref tag) | Event::Empty(ref tag) => {
                    if open.is_empty() && !document.records.is_empty() {
                        return Err(document.malformed(offset, "there is a second root element"));
                    }
                    // Most of a file only says how it is drawn.
                    let is_drawing = matches!(local(tag.name().into_inner()), "graphics" | "BPMNDiagram");
                    if is_drawing && !open.is_empty() {
                        if matches!(event, Event::Start(_)) {
                            reader.read_to_end(tag.name()).map_err(|error| document.broken(&reader, error))?;
                        }
                        continue;
                    }
                    if matches!(event, Event::Start(_)) {
                        open.push(document.records.len());
                    }
                    document.push(offset, tag.len(), tag.name().into_inner().len())?;
                    continue;
                }
                Event::End(_) => {
                    if let Some(index) = open.pop() {
                        document.records[index].end = document.records.len();
                    }
                    continue;
                }
                Event::Eof if open.is_empty() && !document.records.is_empty() => return Ok(document),
                Event::Eof => return Err(document.cut_off()),
                // Text matters only in elements without children.
                _ if open.last().is_none_or(|index| index + 1 != document.records.len()) => continue,
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(entity) => resolve(&entity)
                    .ok_or_else(|| document.malformed(offset, format_args!("&{}; is not defined", &*entity)))?,
                _ => continue,
            };
            if let Some(record) = document.records.last_mut() {
                record.text += text;
            }
        }
    }

    pub fn root(&self) -> Element<'_> {
        Element { document: self, index: 0 }
    }

    fn push(&mut self, offset: usize, length: usize, name_length: usize) -> Result<()> {
        let tag =
            self.source.get(offset + 1..offset + 1 + length).ok_or_else(|| self.malformed(offset, "stray text"))?;
        let (name, first) = (local(&tag[..name_length]), self.attributes.len());
        for attribute in Attributes::new(tag, name_length).with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(offset, error))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|e| self.malformed(offset, e))?;
            self.attributes.push((attribute.key.into_inner(), value));
        }
        let attributes = first..self.attributes.len();
        self.records.push(Record { name, offset, attributes, text: Cow::Borrowed(""), end: self.records.len() + 1 });
        Ok(())
    }

    fn line(&self, offset: usize) -> usize {
        1 + memchr::memchr_iter(b'\n', &self.source.as_bytes()[..offset.min(self.source.len())]).count()
    }

    fn malformed(&self, offset: usize, cause: impl Display) -> Error {
        let cause: String = cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
        Error::Model(format!("its XML is malformed at line {}: {cause}", self.line(offset)))
    }

    fn broken(&self, reader: &Reader<&[u8]>, error: quick_xml::Error) -> Error {
        let at_end = reader.buffer_position() as usize + 1 >= self.source.len();
        match error {
            quick_xml::Error::Syntax(_) | quick_xml::Error::IllFormed(IllFormedError::MissingEndTag(_)) if at_end => {
                self.cut_off()
            }
            _ => self.malformed(reader.error_position() as usize, error),
        }
    }

    fn cut_off(&self) -> Error {
        Error::Model(format!("it is cut off at line {}; export or copy it again", self.line(self.source.len())))
    }
}

fn resolve(entity: &BytesRef) -> Option<Cow<'static, str>> {
    match entity.resolve_char_ref().ok()? {
        Some(character) => Some(character.to_string().into()),
        None => resolve_predefined_entity(entity).map(Cow::Borrowed),
    }
}

/// A name without its namespace prefix.
pub fn local(name: &str) -> &str {
    name.bytes().rposition(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

/// One element of a [`Document`]. Namespaces are ignored, since tools disagree about them.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl<'a> Element<'a> {
    fn record(self) -> &'a Record<'a> {
        &self.document.records[self.index]
    }

    pub fn name(self) -> &'a str {
        self.record().name
    }

    /// The text before its first child.
    pub fn text(self) -> &'a str {
        &self.record().text
    }

    /// The attribute with exactly this name, prefix included.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let attributes = &self.document.attributes[self.record().attributes.clone()];
        attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| &**value)
    }

    pub fn required(self, name: &str) -> Result<&'a str> {
        self.attribute(name).ok_or_else(|| self.error(format_args!("<{}> has no {name}", self.name())))
    }

    /// Whether the attribute is present and true.
    pub fn flag(self, name: &str) -> bool {
        matches!(self.attribute(name), Some("true" | "1"))
    }

    pub fn children(self) -> impl Iterator<Item = Element<'a>> {
        let (document, end) = (self.document, self.record().end);
        let within = move |index: usize| (index < end).then_some(Element { document, index });
        std::iter::successors(within(self.index + 1), move |child| within(child.record().end))
    }

    pub fn children_named(self, name: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.children().filter(move |child| child.name().eq_ignore_ascii_case(name))
    }

    pub fn child(self, name: &'a str) -> Option<Element<'a>> {
        self.children_named(name).next()
    }

    /// An error that points at this element.
    pub fn error(self, cause: impl Display) -> Error {
        Error::Model(format!("line {}: {cause}", self.document.line(self.record().offset)))
    }
}
