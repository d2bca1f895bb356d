use std::hint::black_box;

use criterion::{Criterion, Throughput};
use procmine_core::Monitor;
use procmine_core::log::{dates, delimited, xml};

const CASES: usize = 2_000;
const EVENTS_PER_CASE: usize = 10;

fn time(case: usize, step: usize) -> String {
    format!("2024-01-{:02}T10:{:02}:{:02}.{:03}+01:00", 1 + step, case % 60, case / 60 % 60, case % 1000)
}

fn xes() -> String {
    let trace = |case| {
        let event = |step| {
            format!(
                "<event>\n<string key=\"concept:name\" value=\"Activity {}\"/>\n\
                 <date key=\"time:timestamp\" value=\"{}\"/>\n</event>\n",
                (case + step) % 23,
                time(case, step)
            )
        };
        let events: String = (0..EVENTS_PER_CASE).map(event).collect();
        format!("<trace>\n<string key=\"concept:name\" value=\"{case}\"/>\n{events}</trace>\n")
    };
    format!("<log>\n{}</log>", (0..CASES).map(trace).collect::<String>())
}

pub fn benches(criterion: &mut Criterion) {
    let monitor = Monitor::default();
    let mut group = criterion.benchmark_group("reading");
    group.throughput(Throughput::Elements((CASES * EVENTS_PER_CASE) as u64));

    let document = xes();
    group.bench_function("xes", |bencher| {
        bencher.iter(|| {
            let mut reader = xml::Reader::default();
            reader.feed(black_box(document.as_bytes()), &monitor).and_then(|()| reader.finish()).unwrap()
        })
    });

    let times: Vec<_> = (0..CASES * EVENTS_PER_CASE).map(|row| time(row / EVENTS_PER_CASE, row % 10)).collect();
    group.bench_function("dates", |bencher| {
        bencher.iter(|| times.iter().filter_map(|text| dates::parse(text.as_bytes(), dates::Order::YearFirst)).count())
    });

    let table: String = times.iter().enumerate().map(|(row, time)| format!("{row},Check order,{time}\n")).collect();
    let layout = delimited::Layout { separator: b',', width: 3, header: b"case,activity,time".into() };
    group.bench_function("rows", |bencher| {
        bencher.iter(|| {
            delimited::Reader::new(layout.clone(), 2).feed(black_box(table.as_bytes()), true, &monitor).unwrap()
        })
    });
}
