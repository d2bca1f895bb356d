//! The hypervolume indicator, for two and three objectives.

use super::staircase::Staircase;

/// The volume of the space that `points` dominate and that dominates `reference`.
pub fn hypervolume<const M: usize>(points: &[[f64; M]], reference: &[f64; M]) -> f64 {
    const { assert!(M == 2 || M == 3) };
    let lifted = |point: &[f64; M]| std::array::from_fn(|k| if k < M { point[k] - reference[k] } else { 1.0 });
    let mut boxes: Vec<[f64; 3]> = points.iter().map(lifted).filter(|sides| sides.iter().all(|&s| s > 0.0)).collect();
    boxes.sort_by(|a, b| b[2].total_cmp(&a[2]).then(a[0].total_cmp(&b[0])));

    // Sweep down the third objective, keeping the area that the points so far cover in the other two.
    let (mut staircase, mut volume) = (Staircase::default(), 0.0);
    for (index, &[x, y, z]) in boxes.iter().enumerate() {
        staircase.add(x, y);
        volume += staircase.area * (z - boxes.get(index + 1).map_or(0.0, |next| next[2]));
    }
    volume
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_count_once_and_points_below_the_reference_not_at_all() {
        assert_eq!(hypervolume(&[[3.0, 1.0], [1.0, 3.0], [2.0, 2.0], [1.0, 1.0], [9.0, -1.0]], &[0.0; 2]), 6.0);
        assert_eq!(hypervolume(&[[2.0, 1.0, 1.0], [1.0, 2.0, 1.0], [1.0, 1.0, 2.0]], &[0.0; 3]), 4.0);
        assert_eq!(hypervolume(&[], &[0.0; 3]), 0.0);
    }
}
