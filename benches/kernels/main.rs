//! Micro-benchmarks of the kernels, on generated inputs: `cargo bench`.

mod alignment;
mod evolution;
mod inference;
mod reading;

fn main() {
    let mut criterion = criterion::Criterion::default().configure_from_args();
    for area in [reading::benches, alignment::benches, evolution::benches, inference::benches] {
        area(&mut criterion);
    }
    criterion.final_summary();
}
