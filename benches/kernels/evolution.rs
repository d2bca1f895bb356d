//! The operators, the selection and a whole search with the paper's objectives.

use std::hint::black_box;

use criterion::Criterion;
use procmine_core::Monitor;
use procmine_core::discovery::{inductive, paper};
use procmine_core::evolution::{Settings, crowding, hypervolume, operators, sorting};
use procmine_core::log::Variants;
use procmine_core::model::bits::Bits;
use procmine_core::random::{Random, stream};
use rand::RngExt;

pub fn benches(criterion: &mut Criterion) {
    let random = &mut stream(0, 0);
    let [parent, first, second] = [(); 3].map(|()| Bits::from_fn(4096, |_| random.random()));
    criterion.bench_function("evolution/dichotomous child of 4096 bits", |bench| {
        bench.iter(|| operators::dichotomous(black_box(&parent), [&first, &second], 0.2, 0.5, random))
    });
    criterion.bench_function("evolution/NSGA-II child of 4096 bits", |bench| {
        bench.iter(|| operators::crossed_and_mutated(black_box(&parent), &first, random))
    });

    let points = near_a_plane(1000, random);
    criterion.bench_function("evolution/rank 1000 points", |bench| bench.iter(|| sorting::ranks(black_box(&points))));
    criterion.bench_function("evolution/keep 100 of 200 points", |bench| {
        bench.iter(|| crowding::survivors(black_box(&points[..200]), 100))
    });
    criterion.bench_function("evolution/hypervolume of 1000 points", |bench| {
        bench.iter(|| hypervolume::hypervolume(black_box(&points), &[0.0; 3]))
    });

    let (log, monitor) = (wandering_log(random), &Monitor::default());
    let settings = Settings { patience: 100, ..Settings::default() };
    criterion.bench_function("evolution/100 iterations with the paper's objectives", |bench| {
        bench.iter(|| paper::search(black_box(&log), &settings, false, monitor).unwrap())
    });
    criterion.bench_function("evolution/Inductive Miner on 2000 cases", |bench| {
        bench.iter(|| inductive::mine(black_box(&log), 0.2, monitor).unwrap())
    });
}

/// Points of which many are not dominated, as in a population that has converged.
fn near_a_plane(count: usize, random: &mut Random) -> Vec<[f64; 3]> {
    let point = |_| {
        let [x, y, noise]: [f64; 3] = random.random();
        [x, y, 2.0 - x - y + noise / 10.0]
    };
    (0..count).map(point).collect()
}

/// Cases that mostly move forward through 24 activities, and now and then step back.
fn wandering_log(random: &mut Random) -> Variants {
    let case = |_| {
        let onward = |&at: &i32| Some((at + random.random_range(-2..5)).max(0)).filter(|&next| next < 24);
        (std::iter::successors(Some(0), onward).map(|at| at.to_string()).collect(), 1)
    };
    Variants::from_named(&(0..2000).map(case).collect::<Vec<_>>()).unwrap()
}
