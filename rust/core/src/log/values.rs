//! The type of an attribute that a file gives as text. A column has a type only if every value agrees.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, Float64Array, Int64Array, StringViewArray};

use super::dates::{self, Order};
use crate::Monitor;

/// The values of `texts`, or `None` if they are just text or the job was cancelled.
///
/// They are whole numbers with no leading zeros, so that `007` stays text; or numbers with a decimal point or comma and
/// perhaps marks between thousands, where it is clear which is which; or `true` and `false`; or dates.
pub fn infer(texts: &StringViewArray, monitor: &Monitor) -> Option<ArrayRef> {
    filled(texts).next()?;
    let nulls = || texts.nulls().cloned();
    if let Some(integers) = all(texts, monitor, integer) {
        Some(Arc::new(Int64Array::new(integers.into(), nulls())))
    } else if let Some(floats) = floats(texts, monitor) {
        Some(Arc::new(Float64Array::new(floats.into(), nulls())))
    } else if let Some(booleans) = all(texts, monitor, boolean) {
        Some(Arc::new(BooleanArray::new(booleans.into(), nulls())))
    } else {
        year_first_dates(texts, monitor).or_else(|| year_last_dates(texts, monitor))
    }
}

/// The instants of `texts` if all are dates that start with a whole year, which leaves no doubt about the rest.
pub fn year_first_dates(texts: &StringViewArray, monitor: &Monitor) -> Option<ArrayRef> {
    let starts_with_year = |text| leading_digits(text) == 4 && monitor.check().is_ok();
    filled(texts).all(starts_with_year).then(|| in_order(texts, Order::YearFirst, monitor))?
}

fn year_last_dates(texts: &StringViewArray, monitor: &Monitor) -> Option<ArrayRef> {
    // A short year could as well be the end of a version number.
    filled(texts).next()?.windows(4).find(|year| leading_digits(year) == 4)?;
    match [Order::DayFirst, Order::MonthFirst].map(|order| in_order(texts, order, monitor)) {
        [Some(one), Some(other)] => (*one == *other).then_some(one),
        [one, other] => one.or(other),
    }
}

fn in_order(texts: &StringViewArray, order: Order, monitor: &Monitor) -> Option<ArrayRef> {
    dates::parse(filled(texts).next()?, order)?;
    dates::parse_all(texts, order, monitor).ok().filter(|instants| instants.null_count() == texts.null_count())
}

fn filled(texts: &StringViewArray) -> impl Iterator<Item = &[u8]> {
    texts.iter().flatten().map(str::as_bytes)
}

fn all<T: Default>(texts: &StringViewArray, monitor: &Monitor, parse: impl Fn(&[u8]) -> Option<T>) -> Option<Vec<T>> {
    let value = |text: &str| monitor.check().ok().and_then(|()| parse(text.as_bytes()));
    texts.iter().map(|text| text.map_or(Some(T::default()), value)).collect()
}

fn leading_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The number of digits in the whole part, and what follows it. `None` if there are none, or a leading zero.
fn whole_part(text: &[u8]) -> Option<(usize, &[u8])> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let digits = leading_digits(unsigned);
    (digits == 1 || (digits > 1 && unsigned[0] != b'0')).then_some((digits, &unsigned[digits..]))
}

fn integer(text: &[u8]) -> Option<i64> {
    whole_part(text)?;
    str::from_utf8(text).ok()?.parse().ok()
}

fn floats(texts: &StringViewArray, monitor: &Monitor) -> Option<Vec<f64>> {
    match [b'.', b','].map(|mark| all(texts, monitor, |text| float(text, mark))) {
        // 1.234 is taken as programs write it, but 1.250 is what a person writes for 1250.
        [Some(point), Some(comma)] => {
            let is_doubtful = |text: &[u8]| text.contains(&b',') || (text.contains(&b'.') && text.ends_with(b"0"));
            (point == comma || !filled(texts).any(is_doubtful)).then_some(point)
        }
        [point, comma] => point.or(comma),
    }
}

fn float(text: &[u8], mark: u8) -> Option<f64> {
    let Some((mut digits, mut rest)) = whole_part(text) else {
        return str::from_utf8(text).ok().filter(|text| ["NaN", "inf", "-inf"].contains(text))?.parse().ok();
    };
    let mut plain = text[..text.len() - rest.len()].to_vec();
    let may_be_grouped = digits <= 3 && !matches!(plain[..], [b'0'] | [b'-', b'0']);
    let group_marks: [&[u8]; 3] = [if mark == b'.' { b"," } else { b"." }, "\u{a0}".as_bytes(), "\u{202f}".as_bytes()];
    while let Some(group) = group_marks.iter().find_map(|mark| rest.strip_prefix(*mark)) {
        (may_be_grouped && leading_digits(group) == 3).then(|| plain.extend(&group[..3]))?;
        (digits, rest) = (digits + 3, &group[3..]);
    }
    match rest {
        // A float would round a long account number.
        [] if digits <= 15 => {}
        [first, fraction @ ..] if *first == mark && leading_digits(fraction) > 0 => {
            plain.extend(b".".iter().chain(fraction))
        }
        [b'e' | b'E', b'-' | b'+', ..] => plain.extend(rest),
        _ => return None,
    }
    str::from_utf8(&plain).ok()?.parse().ok()
}

fn boolean(text: &[u8]) -> Option<bool> {
    [b"false".as_slice(), b"true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|truth| truth == 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::columns::instants;

    fn inferred(values: &[&str]) -> Option<ArrayRef> {
        infer(&StringViewArray::from_iter_values(values), &Monitor::default())
    }

    #[test]
    fn values_that_agree_get_a_type() {
        let floats = |values: &[f64]| Arc::new(Float64Array::from(values.to_vec()));
        let typed: [(&[&str], ArrayRef); 7] = [
            (&["0", "-12"], Arc::new(Int64Array::from(vec![0, -12]))),
            (&["1", "2.5", "1e-3"], floats(&[1.0, 2.5, 0.001])),
            (&["1,250", "2,5"], floats(&[1.25, 2.5])),
            (&["1.250", "1.000,5", "1\u{a0}000"], floats(&[1250.0, 1000.5, 1000.0])),
            (&["1,250", "0.250"], floats(&[1250.0, 0.25])),
            (&["TRUE", "false"], Arc::new(BooleanArray::from(vec![true, false]))),
            (&["01/01/1970"], instants(vec![0], &[])),
        ];
        for (texts, values) in typed {
            assert_eq!(inferred(texts), Some(values));
        }
    }

    #[test]
    fn what_a_type_could_change_stays_text() {
        for text in [
            "007",
            "+49",
            "12e3",
            "1,250",
            "1.250",
            "1.2.3",
            "1.",
            "12345678901234567890",
            "2024-01",
            "01/02/2024",
            "13.1.10",
        ] {
            assert_eq!(inferred(&[text]), None, "{text}");
        }
    }
}
