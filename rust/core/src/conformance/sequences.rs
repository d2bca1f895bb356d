//! Many short sequences in one buffer.

/// A list of sequences.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sequences<T> {
    items: Vec<T>,
    offsets: Vec<usize>,
}

impl<T> Default for Sequences<T> {
    fn default() -> Self {
        Self { items: Vec::new(), offsets: vec![0] }
    }
}

impl<T> Sequences<T> {
    /// Adds a sequence.
    #[inline]
    pub fn push(&mut self, sequence: impl IntoIterator<Item = T>) {
        self.items.extend(sequence);
        self.offsets.push(self.items.len());
    }

    /// These sequences and then the `others`.
    pub fn followed_by(mut self, others: Self) -> Self {
        if self.offsets.len() == 1 {
            return others;
        }
        self.offsets.extend(others.offsets[1..].iter().map(|offset| offset + self.items.len()));
        self.items.extend(others.items);
        self
    }

    /// One sequence.
    #[inline]
    pub fn get(&self, index: usize) -> &[T] {
        &self.items[self.offsets[index]..self.offsets[index + 1]]
    }

    /// Every sequence.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.offsets.windows(2).map(|span| &self.items[span[0]..span[1]])
    }

    /// The items of all sequences, one after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where each sequence starts in [`Sequences::items`], and where the last one ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }
}

impl<T, S: IntoIterator<Item = T>> FromIterator<S> for Sequences<T> {
    fn from_iter<I: IntoIterator<Item = S>>(sequences: I) -> Self {
        let mut all = Self::default();
        sequences.into_iter().for_each(|sequence| all.push(sequence));
        all
    }
}

/// How many leading items two sequences share.
#[inline]
pub(super) fn common_prefix<T: PartialEq>(first: &[T], second: &[T]) -> usize {
    first.iter().zip(second).take_while(|(a, b)| a == b).count()
}
