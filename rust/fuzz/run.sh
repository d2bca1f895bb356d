#!/bin/sh
# Fuzz the readers on stable Rust: rust/fuzz/run.sh [SECONDS]. Needs procmine and the test group installed.
set -e
cd "$(dirname "$0")"
(cd ../.. && python -c 'from tests.logs.samples import write_samples; write_samples("rust/fuzz/target/corpus")')
coverage="-Cllvm-args=-sanitizer-coverage"
RUSTFLAGS="-Cpasses=sancov-module $coverage-level=4 $coverage-inline-8bit-counters $coverage-pc-table $coverage-trace-compares" \
    cargo run --release --target "$(rustc --print host-tuple)" -- \
    target/corpus -max_total_time="${1:-60}" -timeout=5 -rss_limit_mb=1024 -artifact_prefix=target/
