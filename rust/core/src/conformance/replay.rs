//! Finding the rows that are complete runs, without listing all the net's markings.

use std::ops::Range;

use rayon::prelude::*;

use super::check::Check;
use super::explore::{Language, Meter, within_limit};
use crate::Result;

/// So many rows of each part are a sample.
const SAMPLE: usize = 8;

/// Rows in parts, each with what it has learnt about the net.
pub struct Replay<'a> {
    check: &'a Check,
    parts: Vec<(Range<usize>, Language<'a>)>,
}

impl<'a> Replay<'a> {
    /// There is a part for each of the `meters`.
    pub fn new(check: &'a Check, rows: &Range<usize>, meters: &'a [Meter<'a>]) -> Self {
        let start = |part: usize| rows.start + rows.len() * part / meters.len();
        let parts =
            meters.iter().enumerate().map(|(part, meter)| (start(part)..start(part + 1), check.language(meter)));
        Self { check, parts: parts.collect() }
    }

    pub fn sample_fits(&mut self) -> Result<bool> {
        let parts = self.parts.par_iter_mut().map(|(rows, language)| {
            for row in rows.clone().step_by(rows.len().div_ceil(SAMPLE).max(1)) {
                if within_limit(language.is_run(self.check.trace(row)))? != Some(true) {
                    return Ok(false);
                }
            }
            Ok(true)
        });
        parts.try_reduce(|| true, |first, second| Ok(first && second))
    }

    /// Whether each row was found to be a complete run before its part passed a limit.
    pub fn fits(self) -> Result<Vec<bool>> {
        let parts = self.parts.into_par_iter().map(|(rows, mut language)| {
            let mut fits = vec![false; rows.len()];
            let mut marks = rows.zip(&mut fits);
            within_limit(
                marks.try_for_each(|(row, fits)| language.is_run(self.check.trace(row)).map(|fit| *fits = fit)),
            )?;
            Ok(fits)
        });
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }
}
