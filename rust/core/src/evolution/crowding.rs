//! Crowding distance, and cutting a population down to size.

use super::sorting::ranks;

const NONE: usize = usize::MAX;

/// Points linked to their neighbours along each objective, so that removing one changes only a few distances.
struct Neighbours<'a, const M: usize> {
    points: &'a [[f64; M]],
    /// For each point and objective, the next lower and the next higher point.
    links: Vec<[[usize; 2]; M]>,
    ranges: [f64; M],
}

impl<'a, const M: usize> Neighbours<'a, M> {
    /// Links `members`, which are ascending indices of `points`. Equal values stay in that order.
    fn new(points: &'a [[f64; M]], members: &[usize]) -> Self {
        let mut links = vec![[[NONE; 2]; M]; points.len()];
        let ranges = std::array::from_fn(|objective| {
            let value = |member: &usize| points[*member][objective] + 0.0; // adding 0 turns -0 into 0
            let mut order = members.to_vec();
            order.sort_by(|a, b| value(a).total_cmp(&value(b)));
            for pair in order.windows(2) {
                links[pair[0]][objective][1] = pair[1];
                links[pair[1]][objective][0] = pair[0];
            }
            order.last().map_or(0.0, |last| value(last) - value(&order[0]))
        });
        Self { points, links, ranges }
    }

    fn distance(&self, member: usize) -> f64 {
        let gap = |objective: usize| match self.links[member][objective] {
            _ if self.ranges[objective] == 0.0 => 0.0,
            [NONE, _] | [_, NONE] => f64::INFINITY,
            [low, high] => (self.points[high][objective] - self.points[low][objective]) / self.ranges[objective],
        };
        (0..M).map(gap).fold(0.0, |sum, gap| sum + gap)
    }

    /// Takes `member` out, and returns the points that were beside it.
    fn unlink(&mut self, member: usize) -> impl Iterator<Item = usize> + use<M> {
        let links = self.links[member];
        for (objective, [low, high]) in links.into_iter().enumerate() {
            if low != NONE {
                self.links[low][objective][1] = high;
            }
            if high != NONE {
                self.links[high][objective][0] = low;
            }
        }
        links.into_iter().flatten().filter(|&neighbour| neighbour != NONE)
    }
}

/// For each point, the sum over objectives of the gap between its two neighbours, as a share of the range.
/// The ends are infinitely far, and an objective with no range adds 0.
pub fn distances<const M: usize>(points: &[[f64; M]]) -> Vec<f64> {
    let members: Vec<usize> = (0..points.len()).collect();
    let neighbours = Neighbours::new(points, &members);
    members.iter().map(|&member| neighbours.distance(member)).collect()
}

/// The ascending indices of the `size` points that are left after removing the most crowded, one at a time.
/// Of equally crowded points, the last goes first.
pub fn thin<const M: usize>(points: &[[f64; M]], size: usize) -> Vec<usize> {
    let mut members: Vec<usize> = (0..points.len()).collect();
    while members.len() > size {
        let mut neighbours = Neighbours::new(points, &members);
        let mut distances: Vec<f64> = members.iter().map(|&member| neighbours.distance(member)).collect();
        while members.len() > size {
            let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
            let position = distances.iter().rposition(|&distance| distance == least).unwrap_or(0);
            distances.remove(position);
            let removed = members.remove(position);
            if least == f64::INFINITY {
                break; // an end has gone, so the ranges have changed
            }
            for neighbour in neighbours.unlink(removed) {
                distances[members.partition_point(|&member| member < neighbour)] = neighbours.distance(neighbour);
            }
        }
    }
    members
}

/// The ascending indices of at most `size` points: whole ranks while they fit, then the next one thinned.
pub fn survivors<const M: usize>(points: &[[f64; M]], size: usize) -> Vec<usize> {
    let mut kept = Vec::with_capacity(size);
    for rank in ranks(points) {
        if kept.len() == size {
            break;
        }
        kept.extend(thin(&gathered(points, &rank), size - kept.len()).into_iter().map(|position| rank[position]));
    }
    kept.sort_unstable();
    kept
}

/// For each point, its rank and its crowding distance within that rank.
pub fn standings<const M: usize>(points: &[[f64; M]]) -> Vec<(usize, f64)> {
    let mut standings = vec![(0, 0.0); points.len()];
    for (number, rank) in ranks(points).iter().enumerate() {
        for (&member, distance) in rank.iter().zip(distances(&gathered(points, rank))) {
            standings[member] = (number, distance);
        }
    }
    standings
}

fn gathered<const M: usize>(points: &[[f64; M]], members: &[usize]) -> Vec<[f64; M]> {
    members.iter().map(|&member| points[member]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_recomputes_distances_after_each_removal() {
        let points = [0.0, 4.0, 4.5, 5.0, 8.0, 10.0].map(|x| [x, -x]);
        assert_eq!(thin(&points, 4), [0, 1, 4, 5]);
        assert_eq!(thin(&points, 2), [0, 5]);
        assert!(thin(&points, 0).is_empty());
    }

    #[test]
    fn an_objective_with_no_range_adds_nothing() {
        assert_eq!(distances(&[[1.0, 1.0]; 3]), [0.0; 3]);
    }
}
