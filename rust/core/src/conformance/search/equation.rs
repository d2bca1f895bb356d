//! A lower bound from the marking equation: the cheapest numbers of firings that balance the tokens, in any order.
//!
//! It is solved as its dual, which puts a price on each token and each event to come, such that no move lowers the
//! total by more than it costs. Any such prices give a bound, and they hold for every marking and trace. So the simplex
//! method starts from the last answer and mostly needs a few steps.

use super::estimate::NEVER;
use crate::conformance::explore::{IndexedNet, Meter};
use crate::log::Activity;
use crate::model::net::Place;
use crate::vectors::vectorised;

/// The most numbers in a tableau. A larger net does without this bound.
const MOST_CELLS: usize = 1 << 19;

const TINY: f64 = 1e-9;
/// What is taken off a bound before it is rounded up.
const ROUNDING: f64 = 1e-3;
/// Each limit is eased by about this much when choosing a step, so that steps are never of length zero and cannot cycle.
const EASING: f64 = 1e-7;

/// Prices times `terms` are at most `limit`.
struct Constraint {
    terms: Vec<(usize, f64)>,
    limit: f64,
}

pub struct Equation<'a> {
    net: &'a IndexedNet,
    /// The prices are those of the places, and then those of the activities that the net has.
    prices: usize,
    price_of_activity: Vec<Option<usize>>,
    constraints: Vec<Constraint>,
    /// A row for each price and then each constraint's slack: how it depends on each column, its value, its eased value.
    tableau: Vec<f64>,
    /// Whether a column still stands for a price, which may fall as well as rise. The others stand for slacks.
    is_free: Vec<bool>,
    /// The row of the total.
    gains: Vec<f64>,
    pivot_row: Vec<f64>,
    /// For each activity, its events from `position` on.
    to_come: Vec<u32>,
    position: usize,
}

impl<'a> Equation<'a> {
    pub fn new(net: &'a IndexedNet) -> Option<Self> {
        let mut unused = net.places.len()..;
        let price_of_activity: Vec<_> =
            net.labelled.iter().map(|own| own.first().and_then(|_| unused.next())).collect();
        let prices = unused.start;
        let log_moves = (net.places.len()..prices).map(|price| Constraint { terms: vec![(price, 1.0)], limit: 1.0 });
        let mut constraints: Vec<_> = log_moves.collect();
        for arcs in &net.transitions {
            let taken = arcs.inputs.iter().map(|&(place, weight)| (place as usize, f64::from(weight)));
            let given = arcs.outputs.iter().map(|&(place, weight)| (place as usize, -f64::from(weight)));
            let mut terms: Vec<_> = taken.chain(given).collect();
            if let Some(price) = arcs.label.and_then(|label| price_of_activity[label as usize]) {
                constraints.push(Constraint { terms: terms.clone(), limit: 1.0 });
                terms.push((price, 1.0));
            }
            constraints.push(Constraint { terms, limit: 0.0 });
        }
        let (tableau, is_free, gains, pivot_row, to_come, position) = Default::default();
        let mut equation =
            Self { net, prices, price_of_activity, constraints, tableau, is_free, gains, pivot_row, to_come, position };
        ((prices + equation.constraints.len()) * equation.width() <= MOST_CELLS).then(|| {
            equation.reset();
            equation
        })
    }

    /// Makes `trace` the one that positions refer to.
    pub fn start(&mut self, trace: &[Activity]) {
        self.to_come = vec![0; self.net.labelled.len()];
        self.position = trace.len();
    }

    /// A lower bound on the cost of `trace` from `position` on, starting with `tokens`.
    pub fn bound(&mut self, trace: &[Activity], position: usize, tokens: &[(Place, u32)], meter: &Meter) -> u32 {
        let (from, to) = (self.position.min(position), self.position.max(position));
        for &activity in &trace[from..to] {
            let events = &mut self.to_come[activity as usize];
            *events = if position < self.position { *events + 1 } else { *events - 1 };
        }
        self.position = position;
        vectorised(
            #[inline(always)]
            || self.solve(tokens, meter),
        )
    }

    #[inline(always)]
    fn solve(&mut self, tokens: &[(Place, u32)], meter: &Meter) -> u32 {
        let unknown = self.set_total(tokens);
        let (width, mut moved) = (self.width(), false);
        for _ in 0..4 * self.prices {
            meter.spend(self.constraints.len() + self.tableau.len() / 256);
            let gain = |column: usize| if self.is_free[column] { self.gains[column].abs() } else { self.gains[column] };
            let best = (0..self.prices)
                .fold((0, 0.0), |best, column| if gain(column) > best.1 { (column, gain(column)) } else { best });
            let (column, direction) = (best.0, self.gains[best.0].signum());
            if best.1 < ROUNDING * ROUNDING {
                break;
            }
            let mut tightest = (f64::INFINITY, 0);
            for (row, cells) in self.tableau.chunks_exact(width).enumerate().skip(self.prices) {
                let fall = -direction * cells[column];
                if fall > TINY && cells[width - 1] < tightest.0 * fall {
                    tightest = (cells[width - 1] / fall, row);
                }
            }
            if tightest.0 == f64::INFINITY {
                // The total grows without limit, so the tokens cannot be balanced at all.
                return if self.holds(column, direction, 0.0) { NEVER } else { self.reset() };
            }
            self.pivot(tightest.1, column);
            moved = true;
        }
        if moved && !self.holds(self.prices, 1.0, 1.0) {
            return self.reset();
        }
        NEVER.min((self.gains[self.prices] + f64::from(unknown) - ROUNDING).ceil() as u32)
    }

    fn width(&self) -> usize {
        self.prices + 2
    }

    /// Fills `gains`, and counts the events to come that the net lacks.
    #[inline(always)]
    fn set_total(&mut self, tokens: &[(Place, u32)]) -> u32 {
        let width = self.width();
        self.gains.fill(0.0);
        for &(place, count) in tokens {
            add(&mut self.gains, &self.tableau[place as usize * width..], f64::from(count));
        }
        for &(place, count) in &self.net.final_marking {
            add(&mut self.gains, &self.tableau[place as usize * width..], -f64::from(count));
        }
        let mut unknown = 0;
        for (price, &events) in self.price_of_activity.iter().zip(&self.to_come).filter(|pair| *pair.1 > 0) {
            match *price {
                Some(price) => add(&mut self.gains, &self.tableau[price * width..], f64::from(events)),
                None => unknown += events,
            }
        }
        unknown
    }

    /// Lets `column` stand for the slack of `row` from now on.
    #[inline(always)]
    fn pivot(&mut self, row: usize, column: usize) {
        let width = self.width();
        let cells = &self.tableau[row * width..][..width];
        let scale = -1.0 / cells[column];
        self.pivot_row.clear();
        self.pivot_row.extend(cells.iter().map(|cell| cell * scale));
        self.pivot_row[column] = -scale - 1.0;
        for cells in self.tableau.chunks_exact_mut(width).chain([&mut self.gains[..]]) {
            let factor = cells[column];
            if factor.abs() > TINY {
                add(cells, &self.pivot_row, factor);
            }
        }
        self.is_free[column] = false;
    }

    /// Whether the prices in `column` keep the constraints, checked afresh so that rounding errors cannot build up.
    fn holds(&self, column: usize, sign: f64, share_of_limit: f64) -> bool {
        let price = |price: usize| sign * self.tableau[price * self.width() + column];
        let total =
            |constraint: &Constraint| constraint.terms.iter().map(|&(at, times)| times * price(at)).sum::<f64>();
        self.constraints.iter().all(|constraint| total(constraint) <= share_of_limit * constraint.limit + TINY)
    }

    /// Sets all prices to 0, and gives the bound that follows from that.
    fn reset(&mut self) -> u32 {
        let (prices, width) = (self.prices, self.width());
        self.tableau = vec![0.0; (prices + self.constraints.len()) * width];
        (0..prices).for_each(|price| self.tableau[price * width + price] = 1.0);
        for (row, constraint) in (prices..).zip(&self.constraints) {
            let cells = &mut self.tableau[row * width..][..width];
            constraint.terms.iter().for_each(|&(price, times)| cells[price] -= times);
            cells[prices] = constraint.limit;
            cells[prices + 1] = constraint.limit + EASING * (1.0 + (row as f64).sqrt().fract() + 1.0 / row as f64);
        }
        (self.is_free, self.gains) = (vec![true; prices], vec![0.0; width]);
        0
    }
}

#[inline(always)]
fn add(row: &mut [f64], other: &[f64], times: f64) {
    for (cell, other) in row.iter_mut().zip(other) {
        *cell += times * other;
    }
}
