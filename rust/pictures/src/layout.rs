//! Placing a graph in layers.

use graphlay::LayoutError;
use graphlay::json::LayoutRequest;
use procmine_core::Result;

use crate::cannot_draw;

/// To the right, and down.
pub type Point = (f64, f64);

/// Where everything goes.
pub struct Placed {
    /// The centre of each node.
    pub centres: Vec<Point>,
    /// The corners of each edge, and the centre of its label.
    pub routes: Vec<(Vec<Point>, Option<Point>)>,
    /// The top left and the bottom right corner.
    pub bounds: (Point, Point),
}

/// Answers a request in graphlay's JSON, or gives `None` if the graph is past a limit in its options.
pub fn place(request: &str) -> Result<Option<Placed>> {
    let request: LayoutRequest = serde_json::from_str(request).map_err(cannot_draw)?;
    let (graph, options) = request.split().map_err(cannot_draw)?;
    let layout = match graphlay::layout(&graph, &options) {
        Err(LayoutError::TooLarge { .. }) => return Ok(None),
        layout => layout.map_err(cannot_draw)?,
    };
    let pair = |point: &graphlay::Point| (point.x, point.y);
    let routes =
        layout.edges.iter().map(|edge| (edge.points.iter().map(pair).collect(), edge.label_anchor.as_ref().map(pair)));
    Ok(Some(Placed {
        centres: layout.nodes.iter().map(|node| pair(&node.center)).collect(),
        routes: routes.collect(),
        bounds: (pair(&layout.bounds.min), pair(&layout.bounds.max)),
    }))
}
