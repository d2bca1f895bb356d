pub fn benches(_criterion: &mut criterion::Criterion) {}
