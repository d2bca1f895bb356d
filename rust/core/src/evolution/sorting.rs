//! Pareto dominance and non-dominated sorting. No objective may be NaN.

use std::cmp::Ordering;

use super::staircase::Staircase;

/// Whether `a` is at least as good as `b` in every objective.
#[inline]
pub fn covers<const M: usize>(a: &[f64; M], b: &[f64; M]) -> bool {
    a.iter().zip(b).fold(true, |all, (a, b)| all & (a >= b))
}

/// Whether `a` covers `b` and is better in some objective.
#[inline]
pub fn dominates<const M: usize>(a: &[f64; M], b: &[f64; M]) -> bool {
    covers(a, b) && a != b
}

/// The indices of `points`, best first by the first objective, then by the next. None dominates an earlier one.
fn descending<const M: usize>(points: &[[f64; M]]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[b].partial_cmp(&points[a]).unwrap_or(Ordering::Equal));
    order
}

/// Whether some member of `rank`, which is in descending order and precedes `point` in it, passes `test` against it.
fn any_before<const M: usize>(rank: &[usize], test: impl Fn(usize) -> bool) -> bool {
    // With two objectives, the latest member of a rank is its best in the second, so it alone decides.
    rank.iter().rev().take(if M == 2 { 1 } else { usize::MAX }).any(|&member| test(member))
}

/// The indices of `points` by non-dominated rank, best rank first and ascending within each.
pub fn ranks<const M: usize>(points: &[[f64; M]]) -> Vec<Vec<usize>> {
    let mut ranks: Vec<Vec<usize>> = Vec::new();
    for index in descending(points) {
        let beaten = |rank: &Vec<usize>| any_before::<M>(rank, |member| dominates(&points[member], &points[index]));
        let position = ranks.partition_point(beaten);
        match ranks.get_mut(position) {
            Some(rank) => rank.push(index),
            None => ranks.push(vec![index]),
        }
    }
    ranks.iter_mut().for_each(|rank| rank.sort_unstable());
    ranks
}

/// The first index of each distinct non-dominated point, best first by the first objective, then by the next.
pub fn front<const M: usize>(points: &[[f64; M]]) -> Vec<usize> {
    const { assert!(M == 2 || M == 3) };
    let (mut front, mut staircase) = (descending(points), Staircase::default());
    front.retain(|&index| staircase.add(points[index][1], points[index][M - 1]));
    front
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_points_share_a_rank_and_one_place_on_the_front() {
        let points = [[1.0, 1.0], [0.0, 2.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        assert_eq!(ranks(&points), [vec![0, 1, 2], vec![3], vec![4]]);
        assert_eq!(front(&points), [0, 1]);
    }
}
