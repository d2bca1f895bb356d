//! Dates as people and programs write them. Only the order of day, month and year has to be known.

mod scanner;

use arrow_array::{Array, ArrayRef, StringViewArray};
use chrono::NaiveDate;
use rayon::prelude::*;

use scanner::{Scanner, number};

use super::columns::{NO_TIME, instants};
use super::texts::text;
use crate::{Monitor, Result};

/// Which field of a date comes first. A month that is spelled out may stand first or second in any order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// `2024-01-31`, `20240131`
    YearFirst,
    /// `31.01.2024`
    DayFirst,
    /// `1/31/24`
    MonthFirst,
}

/// An instant in UTC. A time with no zone is taken to be in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    /// Whole microseconds since 1970.
    pub micros: i64,
    /// The nanoseconds beyond them.
    pub nanos: u16,
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Hours ahead of UTC. Names with several meanings, such as CST, IST and BST, are left out.
const ZONES: [(&str, i64); 15] = [
    ("z", 0),
    ("utc", 0),
    ("gmt", 0),
    ("wet", 0),
    ("west", 1),
    ("cet", 1),
    ("cest", 2),
    ("eet", 2),
    ("eest", 3),
    ("est", -5),
    ("edt", -4),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];
const SECOND: i64 = 1_000_000_000;
const HOUR: i64 = 3600 * SECOND;

/// The instant of each text, with a null for one that is not a date in this order.
pub fn parse_all(texts: &StringViewArray, order: Order, monitor: &Monitor) -> Result<ArrayRef> {
    const SHARE: usize = 4096;
    let (mut micros, mut nanos) = (vec![0; texts.len()], vec![0; texts.len()]);
    micros.par_chunks_mut(SHARE).zip(nanos.par_chunks_mut(SHARE)).enumerate().try_for_each(|(index, slots)| {
        for ((micros, nanos), row) in slots.0.iter_mut().zip(slots.1).zip(index * SHARE..) {
            let moment = parse(text(texts, row).as_bytes(), order);
            (*micros, *nanos) = moment.map_or((NO_TIME, 0), |moment| (moment.micros, moment.nanos));
        }
        monitor.check()
    })?;
    Ok(instants(micros, &nanos))
}

/// The instant that `text` names: a date, then optionally a time of day and a zone.
pub fn parse(text: &[u8], order: Order) -> Option<Moment> {
    let mut scanner = Scanner(text);
    scanner.spaces();
    if scanner.attempt(|scanner| scanner.name(&WEEKDAYS)).is_some() {
        scanner.separators();
    }
    let (days, nanos) = scanner.date_then_time(order).or_else(|| scanner.time_before_year(order))?;
    scanner.spaces();
    let micros = days * 86_400_000_000 + nanos.div_euclid(1000);
    scanner.0.is_empty().then_some(Moment { micros, nanos: nanos.rem_euclid(1000) as u16 })
}

#[derive(Clone, Copy)]
enum Field {
    Number { value: i64, digits: usize },
    Month(i64),
}

impl Field {
    fn year(self) -> Option<i64> {
        match self {
            Field::Number { value, digits: 4 } => Some(value),
            Field::Number { value, digits: 2 } => Some(value + if value < 69 { 2000 } else { 1900 }),
            _ => None,
        }
    }

    fn month(self) -> Option<i64> {
        if let Field::Month(month) = self { Some(month) } else { self.day() }
    }

    fn day(self) -> Option<i64> {
        if let Field::Number { value, digits: 1 | 2 } = self { Some(value) } else { None }
    }
}

/// Days since 1970 in the Gregorian calendar.
fn days(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32).filter(|_| year > 0)?;
    Some(date.to_epoch_days().into())
}

impl Scanner<'_> {
    /// Days since 1970, and nanoseconds from that midnight in UTC.
    fn date_then_time(&mut self, order: Order) -> Option<(i64, i64)> {
        self.attempt(|scanner| {
            let days = scanner.attempt(|s| s.date(order)).or_else(|| scanner.compact_date(order))?;
            let time = scanner.attempt(|scanner| {
                // A dash leads to the time in 2024-01-31-10.00.00, but to the zone in 2024-01-31-05:00.
                if !(scanner.0.get(3) == Some(&b'.') && scanner.one_of(b"-")) {
                    scanner.one_of(b"T:,_");
                    scanner.spaces();
                    scanner.literal("at ");
                }
                scanner.time()
            });
            Some((days, time.unwrap_or(0) - scanner.zone()))
        })
    }

    /// `Jan 31 10:00:00 CET 2024`, as C and Java print dates.
    fn time_before_year(&mut self, order: Order) -> Option<(i64, i64)> {
        let month = self.name(&MONTHS).filter(|_| order != Order::YearFirst)?;
        self.spaces();
        let day = self.field()?.day()?;
        self.spaces();
        let time = self.time()? - self.zone();
        self.spaces();
        Some((days(self.fixed(4)?, month, day)?, time))
    }

    fn date(&mut self, order: Order) -> Option<i64> {
        let first = self.field()?;
        self.separators();
        let second = self.field()?;
        self.separators();
        let third = self.field()?;
        self.literal("日");
        let (year, month, day) = match (order, first, second) {
            (Order::YearFirst, ..) => (first, second, third),
            // What looks like a year is the hour of a date that ends in its year.
            (_, Field::Month(_), _) if self.0.starts_with(b":") && third.day().is_some() => return None,
            (_, Field::Month(_), _) | (Order::MonthFirst, _, Field::Number { .. }) => (third, first, second),
            _ => (third, second, first),
        };
        days(year.year()?, month.month()?, day.day()?)
    }

    fn compact_date(&mut self, order: Order) -> Option<i64> {
        // Other years are more likely the leading digits of an epoch number.
        let year = self.fixed(4).filter(|year| order == Order::YearFirst && (1900..2300).contains(year))?;
        days(year, self.fixed(2)?, self.fixed(2)?)
    }

    /// Nanoseconds since midnight.
    fn time(&mut self) -> Option<i64> {
        let mut hour = self.attempt(|s| s.fixed(2)).or_else(|| self.fixed(1))?;
        let separator = self.0.first().copied().filter(|byte| b":.".contains(byte));
        let mut sixtieths = || self.attempt(|s| separator.is_none_or(|byte| s.one_of(&[byte])).then(|| s.fixed(2))?);
        let (minute, second) = (sixtieths(), sixtieths());
        let fraction = second.and_then(|_| self.attempt(Self::fraction)).unwrap_or(0);
        match self.attempt(Self::is_afternoon) {
            Some(afternoon) if hour <= 12 => hour = hour % 12 + if afternoon { 12 } else { 0 },
            None if minute.is_some() => {}
            _ => return None,
        }
        let (minute, second) = (minute.unwrap_or(0), second.unwrap_or(0));
        let time = hour * HOUR + (minute * 60 + second) * SECOND + fraction;
        (minute < 60 && second <= 60 && time <= 24 * HOUR).then_some(time)
    }

    fn fraction(&mut self) -> Option<i64> {
        let digits = self.one_of(b".,:").then(|| self.take(u8::is_ascii_digit)).filter(|digits| !digits.is_empty())?;
        let kept = &digits[..digits.len().min(9)];
        Some(number(kept) * 10_i64.pow(9 - kept.len() as u32))
    }

    fn is_afternoon(&mut self) -> Option<bool> {
        self.spaces();
        let afternoon = self.one_of(b"Pp");
        if !(afternoon || self.one_of(b"Aa")) {
            return None;
        }
        self.one_of(b".");
        self.one_of(b"Mm").then(|| self.one_of(b"."))?;
        Some(afternoon)
    }

    /// Nanoseconds ahead of UTC: a name, an offset, both as in `GMT+1`, or nothing.
    fn zone(&mut self) -> i64 {
        self.spaces();
        let named = self.attempt(|scanner| {
            let word = scanner.take(u8::is_ascii_alphabetic);
            ZONES.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes())).map(|(_, hours)| hours * HOUR)
        });
        let offset = self.attempt(|scanner| {
            let sign = if scanner.one_of(b"-") { -1 } else { scanner.one_of(b"+").then_some(1)? };
            let hours = scanner.attempt(|s| s.fixed(2)).or_else(|| scanner.fixed(1))?;
            let minutes = if scanner.one_of(b":") { scanner.fixed(2)? } else { scanner.fixed(2).unwrap_or(0) };
            (hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes) * 60 * SECOND)
        });
        let zone = offset.or(named);
        if zone.is_some() {
            // An offset may be explained: +01:00[Europe/Berlin], +0100 CET.
            self.spaces();
            self.take(|byte| byte.is_ascii_alphabetic() || b"[]()/_".contains(byte));
        }
        zone.unwrap_or(0)
    }

    fn field(&mut self) -> Option<Field> {
        match self.take(u8::is_ascii_digit) {
            [] => self.name(&MONTHS).map(Field::Month),
            digits => (digits.len() <= 4).then(|| Field::Number { value: number(digits), digits: digits.len() }),
        }
    }

    fn separators(&mut self) {
        if self.take(|byte| b"-/., ".contains(byte)).is_empty() && !self.literal("年") {
            self.literal("月");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Order::*;
    use super::*;

    #[test]
    fn one_instant_in_many_spellings() {
        let spellings = [
            (YearFirst, "2024-01-31T14:05:00Z"),
            (YearFirst, "2024-01-31 15:05:00.000+01:00[Europe/Berlin]"),
            (YearFirst, "2024/1/31 09:05 -0500"),
            (YearFirst, "2024-01-31-14.05.00.000000"),
            (YearFirst, "20240131T140500"),
            (YearFirst, "202401311405"),
            (YearFirst, "2024年1月31日 14:05"),
            (DayFirst, "31.01.2024, 14:05"),
            (DayFirst, "31-01-2024:14.05"),
            (DayFirst, "31-JAN-24 02.05.00.000000 PM"),
            (DayFirst, "Wed, 31 Jan 2024 15:05:00 GMT+1"),
            (MonthFirst, "1/31/24 2:05\u{202f}p.m."),
            (MonthFirst, "January 31, 2024 at 2:05 PM"),
            (MonthFirst, "Wed Jan 31 15:05:00 CET 2024"),
        ];
        for (order, text) in spellings {
            assert_eq!(parse(text.as_bytes(), order).map(|m| m.micros), Some(1_706_709_900_000_000), "{text}");
        }
    }

    #[test]
    fn nanoseconds_before_1970_count_forwards() {
        let moment = parse(b"1969-12-31 23:59:59.9999995", YearFirst);
        assert_eq!(moment, Some(Moment { micros: -1, nanos: 500 }));
    }

    #[test]
    fn what_is_no_date_is_refused() {
        for text in
            ["", "2023-02-29", "2024-13-01", "2024-01-31 25:00", "2024-01-31 13:00 PM", "10:00:00", "1706709900"]
        {
            for order in [YearFirst, DayFirst, MonthFirst] {
                assert_eq!(parse(text.as_bytes(), order), None, "{text}");
            }
        }
    }
}
