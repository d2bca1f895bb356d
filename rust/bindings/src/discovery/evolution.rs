//! The engine's parts one by one, so that the tests can hold each against the reference.

use procmine_core::evolution::{crowding, hypervolume as volume, operators, sorting};
use procmine_core::model::bits::Bits;
use procmine_core::random::stream;
use pyo3::prelude::*;

use crate::boundary::guarded;

#[derive(FromPyObject)]
enum Points {
    Two(Vec<[f64; 2]>),
    Three(Vec<[f64; 3]>),
}

/// Evaluates `$job` with `$points` as whichever kind of points it holds.
macro_rules! on {
    ($points:ident, $job:expr) => {
        guarded(|| match $points {
            Points::Two($points) => Ok($job),
            Points::Three($points) => Ok($job),
        })
    };
}

#[pyfunction]
fn ranks(points: Points) -> PyResult<Vec<Vec<usize>>> {
    on!(points, sorting::ranks(&points))
}

#[pyfunction]
fn front(points: Points) -> PyResult<Vec<usize>> {
    on!(points, sorting::front(&points))
}

#[pyfunction]
fn crowding_distances(points: Points) -> PyResult<Vec<f64>> {
    on!(points, crowding::distances(&points))
}

#[pyfunction]
fn survivors(points: Points, size: usize) -> PyResult<Vec<usize>> {
    on!(points, crowding::survivors(&points, size))
}

#[pyfunction]
fn hypervolume(points: Points, reference: f64) -> PyResult<f64> {
    on!(points, volume::hypervolume(&points, &std::array::from_fn(|_| reference)))
}

#[pyfunction]
fn dichotomous_child(parent: Vec<bool>, mates: [Vec<bool>; 2], cr1: f64, cr2: f64, seed: u64) -> PyResult<Vec<bool>> {
    let (parent, [first, second]) = (packed(parent), mates.map(packed));
    guarded(|| Ok(unpacked(operators::dichotomous(&parent, [&first, &second], cr1, cr2, &mut stream(seed, 0)))))
}

#[pyfunction]
fn nsga2_child(parent: Vec<bool>, mate: Vec<bool>, seed: u64) -> PyResult<Vec<bool>> {
    guarded(|| Ok(unpacked(operators::crossed_and_mutated(&packed(parent), &packed(mate), &mut stream(seed, 0)))))
}

fn packed(bits: Vec<bool>) -> Bits {
    Bits::from_fn(bits.len(), |index| bits[index])
}

fn unpacked(bits: Bits) -> Vec<bool> {
    (0..bits.len()).map(|index| bits.get(index)).collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(ranks, module)?)?;
    module.add_function(wrap_pyfunction!(front, module)?)?;
    module.add_function(wrap_pyfunction!(crowding_distances, module)?)?;
    module.add_function(wrap_pyfunction!(survivors, module)?)?;
    module.add_function(wrap_pyfunction!(hypervolume, module)?)?;
    module.add_function(wrap_pyfunction!(dichotomous_child, module)?)?;
    module.add_function(wrap_pyfunction!(nsga2_child, module)?)
}
