//! The type of an attribute that a file gives as text. A column has a type only if every value agrees.

use super::Texts;
use super::cases::NO_TIME;
use super::dates::{self, Order};

/// The values of a column that is not text.
#[derive(Debug, PartialEq)]
pub enum Values {
    /// Whole numbers with no leading zeros, so that `007` stays text.
    Integers(Vec<i64>),
    /// Numbers with a decimal point or comma and perhaps marks between thousands, where it is clear which is which.
    Floats(Vec<f64>),
    /// `true` and `false`, in any letter case.
    Booleans(Vec<bool>),
    /// Microseconds since 1970, and the nanoseconds beyond them.
    Dates(Vec<i64>, Vec<u16>),
}

/// The values of `texts`, none of which is empty, or `None` if they are just text.
pub fn infer(texts: &Texts) -> Option<Values> {
    texts.iter().next()?;
    all(texts, integer)
        .map(Values::Integers)
        .or_else(|| floats(texts).map(Values::Floats))
        .or_else(|| all(texts, boolean).map(Values::Booleans))
        .or_else(|| year_first_dates(texts))
        .or_else(|| year_last_dates(texts))
}

/// The instants of `texts` if all are dates that start with a whole year, which leaves no doubt about the rest.
pub fn year_first_dates(texts: &Texts) -> Option<Values> {
    let starts_with_year = |text: &[u8]| leading_digits(text) == 4;
    texts.iter().all(starts_with_year).then(|| in_order(texts, Order::YearFirst))?
}

fn year_last_dates(texts: &Texts) -> Option<Values> {
    // A short year could as well be the end of a version number.
    texts.iter().next()?.windows(4).find(|year| leading_digits(year) == 4)?;
    match [Order::DayFirst, Order::MonthFirst].map(|order| in_order(texts, order)) {
        [Some(one), Some(other)] => (one == other).then_some(one),
        [one, other] => one.or(other),
    }
}

fn in_order(texts: &Texts, order: Order) -> Option<Values> {
    dates::parse(texts.iter().next()?, order)?;
    let (micros, nanos) = dates::parse_all(texts, order);
    (!micros.contains(&NO_TIME)).then_some(Values::Dates(micros, nanos))
}

fn all<T>(texts: &Texts, parse: impl Fn(&[u8]) -> Option<T>) -> Option<Vec<T>> {
    texts.iter().map(parse).collect()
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

fn floats(texts: &Texts) -> Option<Vec<f64>> {
    match [b'.', b','].map(|mark| all(texts, |text| float(text, mark))) {
        // 1.234 is taken as programs write it, but 1.250 is what a person writes for 1250.
        [Some(point), Some(comma)] => {
            let is_doubtful = |text: &[u8]| text.contains(&b',') || (text.contains(&b'.') && text.ends_with(b"0"));
            (point == comma || !texts.iter().any(is_doubtful)).then_some(point)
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
    use super::Values::*;
    use super::*;

    fn inferred(values: &[&str]) -> Option<Values> {
        let lengths: Vec<u32> = values.iter().map(|value| value.len() as u32).collect();
        infer(&Texts::new(values.concat().as_bytes(), &lengths).unwrap())
    }

    #[test]
    fn values_that_agree_get_a_type() {
        assert_eq!(inferred(&["0", "-12"]), Some(Integers(vec![0, -12])));
        assert_eq!(inferred(&["1", "2.5", "1e-3"]), Some(Floats(vec![1.0, 2.5, 0.001])));
        assert_eq!(inferred(&["1,250", "2,5"]), Some(Floats(vec![1.25, 2.5])));
        assert_eq!(inferred(&["1.250", "1.000,5", "1\u{a0}000"]), Some(Floats(vec![1250.0, 1000.5, 1000.0])));
        assert_eq!(inferred(&["1,250", "0.250"]), Some(Floats(vec![1250.0, 0.25])));
        assert_eq!(inferred(&["TRUE", "false"]), Some(Booleans(vec![true, false])));
        assert_eq!(inferred(&["01/01/1970"]), Some(Dates(vec![0], vec![0])));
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
