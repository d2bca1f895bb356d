use std::hint::black_box;
use std::sync::Arc;

use procmine_core::probability::inference::{Joint, posteriors, sample};
use procmine_core::probability::{Network, Shape, UNOBSERVED};
use procmine_core::{Monitor, random};
use rand::RngExt;

const SIDE: usize = 8;
const NODES: usize = SIDE * SIDE;
const ROWS: usize = 1000;

/// A square grid of binary nodes, each a child of its neighbours above and to the left.
fn grid() -> Network {
    let parents = |node: usize| [node.checked_sub(SIDE), (!node.is_multiple_of(SIDE)).then(|| node - 1)];
    let parents = (0..NODES).map(|node| parents(node).into_iter().flatten().collect()).collect();
    let shape =
        Shape::new((0..NODES).map(|node| node.to_string()).collect(), vec![2; NODES], parents, 1 << 30).unwrap();
    let mut random = random::stream(0, 0);
    let mut row = |_| [random.random::<f64>()].into_iter().flat_map(|chance| [chance, 1.0 - chance]);
    let table = |node| (0..shape.table(node).len() / 2).flat_map(&mut row).collect();
    let tables: Vec<Vec<f64>> = (0..NODES).map(table).collect();
    Network::from_tables(Arc::new(shape), &tables).unwrap()
}

pub fn benches(criterion: &mut criterion::Criterion) {
    let (network, monitor, mut random) = (grid(), Monitor::default(), random::stream(0, 1));
    let mut cells = sample(&network, &[UNOBSERVED; NODES], ROWS, 0, &monitor).unwrap();
    cells.iter_mut().filter(|_| random.random_bool(0.8)).for_each(|cell| *cell = UNOBSERVED);
    let nodes: Vec<usize> = (0..NODES).collect();
    let mut marginals = vec![0.0; 2 * NODES * ROWS];
    criterion.bench_function("inference/all marginals of 1,000 rows", |bencher| {
        bencher.iter(|| posteriors(&network, black_box(&cells), &nodes, &mut marginals, &monitor).unwrap());
    });
    criterion.bench_function("inference/one query", |bencher| {
        let plan = || Joint::plan(&network, &[NODES - 1], black_box(&cells[..NODES]), &monitor).unwrap();
        bencher.iter(|| plan().answer(&monitor).unwrap());
    });
}
