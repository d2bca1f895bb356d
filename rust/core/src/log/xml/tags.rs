//! What one tag of XES or MXML says, whatever surrounds it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use quick_xml::XmlVersion;
use quick_xml::errors::{Error as XmlError, SyntaxError};
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxBuildHasher;

use super::columns::{Content, Kind};
use crate::log::dates::{self, Order};

const NAME: &str = "concept:name";
const TIMESTAMP: &str = "time:timestamp";
const LIFECYCLE: &str = "lifecycle:transition";

/// A typed value, as a column holds it.
#[derive(Clone, Copy)]
pub struct Value {
    pub kind: Kind,
    pub bits: i64,
    pub nanos: u16,
}

/// Numbers are indices into the words of the [`Content`].
#[derive(Clone, Copy)]
pub enum Element {
    Root {
        is_mxml: bool,
    },
    Case {
        name: Option<(u32, Value)>,
    },
    Event,
    Global,
    Classifier {
        name: u32,
        keys: u32,
    },
    /// An XES attribute. One of a type other than text has no value if that is empty.
    Attribute {
        key: u32,
        value: Option<Value>,
    },
    List {
        key: u32,
    },
    /// An MXML element whose text is the value.
    Field {
        key: u32,
        is_date: bool,
    },
    /// An element that only groups others: `values`, `Data`, `Process` and any unknown one.
    Group,
}

#[derive(Clone, Copy)]
pub enum Tag {
    Start { name: u64, element: Element, is_empty: bool },
    End { name: u64 },
}

pub enum Markup<'a> {
    Tag(Tag),
    CData(Cow<'a, str>),
    /// A comment, a declaration or a processing instruction.
    Ignored,
}

/// The markup at the start of `text` and its length, or `None` if the text ends before the markup does.
pub fn read<'a>(text: &'a [u8], content: &mut Content) -> Result<Option<(Markup<'a>, usize)>, XmlError> {
    let mut reader = quick_xml::Reader::from_reader(text);
    reader.config_mut().allow_unmatched_ends = true;
    let mut start = |tag: &BytesStart, is_empty| -> Result<_, XmlError> {
        let name = FxBuildHasher.hash_one(tag.name());
        Ok(Markup::Tag(Tag::Start { name, element: element(tag, content)?, is_empty }))
    };
    let markup = match reader.read_event() {
        Ok(Event::Start(tag)) => start(&tag, false)?,
        Ok(Event::Empty(tag)) => start(&tag, true)?,
        Ok(Event::End(tag)) => Markup::Tag(Tag::End { name: FxBuildHasher.hash_one(tag.name()) }),
        Ok(Event::CData(data)) => Markup::CData(data.into_inner()),
        Ok(_) => Markup::Ignored,
        Err(XmlError::Syntax(error)) if error != SyntaxError::InvalidBangMarkup || text.len() < 3 => return Ok(None),
        Err(error) => return Err(error),
    };
    Ok(Some((markup, reader.buffer_position() as usize)))
}

fn element(tag: &BytesStart, content: &mut Content) -> Result<Element, XmlError> {
    let mut field = |key, is_date| Element::Field { key: content.word(key), is_date };
    Ok(match tag.local_name().into_inner() {
        kind @ ("string" | "id" | "int" | "float" | "boolean" | "date" | "container" | "list") => {
            let [key, text] = attributes(tag, ["key", "value"])?;
            // Names are text, whatever type a file gives them: 007 is not 7.
            let kind = if key.as_deref() == Some(NAME) { "string" } else { kind };
            let key = content.word(key.as_deref().unwrap_or_default());
            match kind {
                "list" => Element::List { key },
                _ => Element::Attribute { key, value: text.and_then(|text| value(kind, &text, content)) },
            }
        }
        "event" | "AuditTrailEntry" => Element::Event,
        "trace" => Element::Case { name: None },
        "ProcessInstance" => {
            let [id] = attributes(tag, ["id"])?;
            Element::Case { name: id.and_then(|id| Some((content.word(NAME), value("string", &id, content)?))) }
        }
        "WorkflowModelElement" => field(NAME, false),
        "EventType" => field(LIFECYCLE, false),
        "Originator" | "originator" => field("org:resource", false),
        "Timestamp" | "timestamp" => field(TIMESTAMP, true),
        "Attribute" | "attribute" => match attributes(tag, ["name"])?[0].as_deref() {
            // Some programs repeat here what the standard elements say.
            None | Some(NAME | LIFECYCLE | TIMESTAMP) => Element::Group,
            Some(key) => field(key, false),
        },
        "log" => Element::Root { is_mxml: false },
        "WorkflowLog" => Element::Root { is_mxml: true },
        "global" => Element::Global,
        "classifier" => match attributes(tag, ["name", "keys", "scope"])? {
            [Some(name), Some(keys), scope] if scope.as_deref() != Some("trace") => {
                Element::Classifier { name: content.word(&name), keys: content.word(&keys) }
            }
            _ => Element::Group,
        },
        _ => Element::Group,
    })
}

/// The value of the attribute `tag` as it is written, which is what a list keeps of its items.
pub fn written_value(tag: &[u8]) -> Option<String> {
    let (Event::Start(tag) | Event::Empty(tag)) = quick_xml::Reader::from_reader(tag).read_event().ok()? else {
        return None;
    };
    let [value] = attributes(&tag, ["value"]).ok()?;
    value.map(Cow::into_owned)
}

/// The value of an attribute of XES type `kind`. What does not parse as that type is kept as text.
pub fn value(kind: &str, text: &str, content: &mut Content) -> Option<Value> {
    let plain = |kind, bits| Value { kind, bits, nanos: 0 };
    let trimmed = text.trim_ascii();
    let typed = match kind {
        "string" | "id" => None,
        _ if trimmed.is_empty() => return None,
        "date" => date(trimmed),
        "int" => trimmed.parse().ok().map(|number| plain(Kind::Integer, number)),
        "float" => trimmed.parse().ok().map(|number: f64| plain(Kind::Float, number.to_bits() as i64)),
        "boolean" => [["false", "0"], ["true", "1"]]
            .iter()
            .position(|spellings| spellings.iter().any(|spelling| trimmed.eq_ignore_ascii_case(spelling)))
            .map(|truth| plain(Kind::Boolean, truth as i64)),
        _ => None,
    };
    typed.or_else(|| Some(plain(Kind::Text, content.word(text).into())))
}

/// Only a date that starts with a whole year is certain. Others stay text until their column can be seen as a whole.
fn date(text: &str) -> Option<Value> {
    text.as_bytes().get(..4).filter(|year| year.iter().all(u8::is_ascii_digit))?;
    let moment = dates::parse(text.as_bytes(), Order::YearFirst)?;
    Some(Value { kind: Kind::Date, bits: moment.micros, nanos: moment.nanos })
}

fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Option<Cow<'a, str>>; N], XmlError> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if let Some(index) = names.iter().position(|&name| name == attribute.key.into_inner()) {
            values[index] = Some(attribute.normalized_value(XmlVersion::Implicit1_0)?);
        }
    }
    Ok(values)
}
