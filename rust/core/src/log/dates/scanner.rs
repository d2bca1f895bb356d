//! Stepping through a short text, and back.

/// The text that is still to be read.
#[derive(Clone, Copy)]
pub struct Scanner<'a>(pub &'a [u8]);

impl<'a> Scanner<'a> {
    /// The position, from one, of the name that the next three or more letters begin.
    #[inline]
    pub fn name(&mut self, names: &[&str]) -> Option<i64> {
        let word = Some(self.take(u8::is_ascii_alphabetic)).filter(|word| word.len() >= 3)?;
        let begins =
            |name: &&str| name.as_bytes().get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word));
        names.iter().position(begins).map(|index| index as i64 + 1)
    }

    #[inline]
    pub fn fixed(&mut self, count: usize) -> Option<i64> {
        let digits = self.0.get(..count).filter(|digits| digits.iter().all(u8::is_ascii_digit))?;
        self.0 = &self.0[count..];
        Some(number(digits))
    }

    #[inline]
    pub fn spaces(&mut self) {
        while self.one_of(b" \t\r\n") || self.literal("\u{a0}") || self.literal("\u{202f}") {}
    }

    #[inline]
    pub fn one_of(&mut self, bytes: &[u8]) -> bool {
        let found = self.0.first().is_some_and(|first| bytes.iter().any(|byte| byte == first));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    #[inline]
    pub fn literal(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    #[inline]
    pub fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    /// Runs `read`, and steps back if it fails.
    #[inline]
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }
}

#[inline]
pub fn number(digits: &[u8]) -> i64 {
    digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))
}
