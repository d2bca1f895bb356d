//! What the XML reader collects: sparse typed columns over one dictionary of words.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::MAX_ATTRIBUTES;
use crate::log::too_many_events;
use crate::{Error, Result};

/// How to read the values of a [`Column`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An index into [`Content::words`].
    Text,
    /// That the row has a list. The value means nothing.
    List,
    /// An item of the list of the same key, as text. A row may have several.
    Item,
    /// An integer.
    Integer,
    /// The bits of an `f64`.
    Float,
    /// Zero or one.
    Boolean,
    /// Microseconds since 1970.
    Date,
    /// The nanoseconds to add to the date of the same key.
    Nanoseconds,
}

/// The values of one attribute, for the rows that have it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column {
    /// In ascending order.
    pub rows: Vec<u32>,
    /// One for each of `rows`.
    pub values: Vec<i64>,
}

/// The attributes of all events, or of all cases.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Columns {
    /// The number of events or cases.
    pub rows: u32,
    /// By the word of their key and their kind, in order of first appearance.
    pub columns: IndexMap<(u32, Kind), Column, FxBuildHasher>,
}

/// A run of cases.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Content {
    /// Every key and text value.
    pub words: IndexSet<Box<str>, FxBuildHasher>,
    /// The attributes of the cases.
    pub cases: Columns,
    /// The attributes of the events.
    pub events: Columns,
    /// The first event of each case.
    pub first_events: Vec<u32>,
    /// The name and the keys of each event classifier.
    pub classifiers: Vec<(String, String)>,
    /// The key and text of the log's own text attributes.
    pub log_attributes: Vec<(String, String)>,
    /// The number of events that belong to no case.
    pub loose_events: u64,
    /// Whether the document is MXML, whose attributes have no types.
    pub is_mxml: bool,
}

impl Columns {
    /// Sets an attribute of the last row.
    #[inline]
    pub(super) fn set(&mut self, key: u32, kind: Kind, value: i64) -> Result<()> {
        let row = self.rows - 1;
        let column = self.column(key, kind)?;
        if kind != Kind::Item && column.rows.last() == Some(&row) {
            column.rows.pop();
            column.values.pop();
        }
        column.rows.push(row);
        column.values.push(value);
        Ok(())
    }

    pub(super) fn add_rows(&mut self, count: u32) -> Result<()> {
        self.rows = self.rows.checked_add(count).ok_or_else(too_many_events)?;
        Ok(())
    }

    #[inline]
    fn column(&mut self, key: u32, kind: Kind) -> Result<&mut Column> {
        let entry = self.columns.entry((key, kind));
        if entry.index() >= MAX_ATTRIBUTES {
            return Err(Error::Limit(format!("there are more than the limit of {MAX_ATTRIBUTES} distinct attributes")));
        }
        Ok(entry.or_default())
    }

    fn append(&mut self, later: Self, new_word: &[u32]) -> Result<()> {
        let shift = self.rows;
        self.add_rows(later.rows)?;
        for ((key, kind), more) in later.columns {
            let column = self.column(new_word[key as usize], kind)?;
            column.rows.extend(more.rows.iter().map(|row| row + shift));
            if matches!(kind, Kind::Text | Kind::Item) {
                column.values.extend(more.values.iter().map(|&word| i64::from(new_word[word as usize])));
            } else {
                column.values.extend(more.values);
            }
        }
        Ok(())
    }
}

impl Content {
    /// The index of `text` in [`Content::words`].
    pub(super) fn word(&mut self, text: &str) -> u32 {
        self.words.get_index_of(text).unwrap_or_else(|| self.words.insert_full(text.into()).0) as u32
    }

    pub(super) fn text(&self, word: u32) -> &str {
        &self.words[word as usize]
    }

    pub(super) fn append(&mut self, later: Self) -> Result<()> {
        let new_word: Vec<u32> = later.words.into_iter().map(|word| self.words.insert_full(word).0 as u32).collect();
        let shift = self.events.rows;
        self.cases.append(later.cases, &new_word)?;
        self.events.append(later.events, &new_word)?;
        self.first_events.extend(later.first_events.iter().map(|first| first + shift));
        self.classifiers.extend(later.classifiers);
        self.log_attributes.extend(later.log_attributes);
        self.loose_events += later.loose_events;
        Ok(())
    }
}
