//! Which models the search keeps.

use super::scoring::Candidate;
use crate::evolution::sorting::front;

/// The most models on the front.
pub const FRONT_SIZE: usize = 1000;

/// The ascending indices of the front, and of a smaller front of whole models. Those are often beaten for a while by
/// models that drop an activity, and could not catch up if they were forgotten.
pub fn survivors(members: &[Candidate], size: usize) -> Vec<usize> {
    let among = |wanted: fn(&Candidate) -> bool, size| {
        // The newest of equal models stays, so that the search drifts.
        let indices: Vec<usize> = (0..members.len()).rev().filter(|&index| wanted(&members[index])).collect();
        let points: Vec<_> = indices.iter().map(|&index| members[index].point()).collect();
        thinned_front(&points, size).into_iter().map(move |position| indices[position])
    };
    let mut kept: Vec<usize> = among(|_| true, size).chain(among(|member| member.is_whole, size / 10)).collect();
    kept.sort_unstable();
    kept.dedup();
    kept
}

/// The indices of at most `size` non-dominated points. Those go first that another point nearly covers.
fn thinned_front(points: &[[f64; 3]], size: usize) -> Vec<usize> {
    let mut members = front(points);
    while members.len() > size {
        // Going a little further than needed spares the next iterations this quadratic step.
        let excess = members.len() - size + size / 20;
        let stand_ins = stand_ins(&members.iter().map(|&member| perceived(&points[member])).collect::<Vec<_>>());
        let mut order: Vec<usize> = (0..members.len()).collect();
        order.sort_by(|&a, &b| stand_ins[a].0.total_cmp(&stand_ins[b].0));
        let (mut dropped, mut needed) = (vec![false; members.len()], vec![false; members.len()]);
        for &index in &order[..excess] {
            let stand_in = stand_ins[index].1;
            if !needed[index] && !dropped[stand_in] {
                (dropped[index], needed[stand_in]) = (true, true);
            }
        }
        let mut dropped = dropped.into_iter();
        members.retain(|_| dropped.next() == Some(false));
    }
    members
}

/// Scores on scales where equal steps matter about equally: halving the misfit counts wherever it happens.
fn perceived(&[fitness, precision, minus_arcs]: &[f64; 3]) -> [f32; 3] {
    let fitness = if fitness == 1.0 { 100.0 } else { -libm::log(1.001 - fitness) / 3.0 };
    [fitness, -libm::log(1.05 - precision), -libm::log(-minus_arcs) / 2.0].map(|value| value as f32)
}

/// For each point, the other that comes nearest to covering it, and by how much that falls short.
fn stand_ins(points: &[[f32; 3]]) -> Vec<(f32, usize)> {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect::<Vec<_>>());
    let mut gaps = vec![0_u32; points.len()];
    let nearest = |(index, &[x, y, z]): (usize, &[f32; 3])| {
        for (gap, ((a, b), c)) in gaps.iter_mut().zip(xs.iter().zip(&ys).zip(&zs)) {
            // Floats that are not negative sort as their bits do, and integers have a vector minimum.
            *gap = ((x - a).max(0.0) + (y - b).max(0.0) + (z - c).max(0.0)).to_bits();
        }
        gaps[index] = u32::MAX;
        let least = gaps.iter().copied().min().unwrap_or(0);
        (f32::from_bits(least), gaps.iter().position(|&gap| gap == least).unwrap_or(0))
    };
    points.iter().enumerate().map(nearest).collect()
}
