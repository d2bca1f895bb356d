//! The front of points in two objectives, kept up to date while a sweep runs down a third.

/// A union of rectangles that share the origin.
#[derive(Default)]
pub struct Staircase {
    /// The outer corners, with x rising and y falling.
    corners: Vec<(f64, f64)>,
    /// Only meaningful if all corners are positive.
    pub area: f64,
}

impl Staircase {
    /// Adds a corner, unless it is covered already. Says whether it did.
    pub fn add(&mut self, x: f64, y: f64) -> bool {
        let wider = self.corners.partition_point(|corner| corner.0 <= x);
        let higher = self.corners.partition_point(|corner| corner.1 > y);
        if self.corners[higher.saturating_sub(1)..].iter().take(2).any(|corner| corner.0 >= x && corner.1 >= y) {
            return false;
        }
        let mut left = if higher > 0 { self.corners[higher - 1].0 } else { 0.0 };
        let floor = self.corners.get(wider).map_or(0.0, |next| next.1);
        for (right, height) in self.corners.splice(higher..wider, [(x, y)]).chain([(x, floor)]) {
            self.area += (right - left) * (y - height);
            left = right;
        }
        true
    }
}
