use super::*;

fn mined(traces: &[(&str, u64)], noise: f64) -> String {
    let traces: Vec<_> = traces.iter().map(|(trace, n)| (trace.chars().map(String::from).collect(), *n)).collect();
    let log = Variants::from_named(&traces).unwrap();
    mine(&log, noise, &Monitor::default()).unwrap().to_text(log.activities()).replace(['\'', ','], "")
}

#[test]
fn each_cut_is_found() {
    assert_eq!(mined(&[("abcd", 3), ("acbd", 2), ("aed", 1)], 0.0), "->(a X(+(b c) e) d)");
    assert_eq!(mined(&[("ab", 1), ("abcab", 1), ("abdeab", 1)], 0.0), "*(->(a b) X(c ->(d e)))");
    assert_eq!(mined(&[("", 1), ("aa", 1)], 0.0), "*(tau a)");
}

#[test]
fn steps_that_are_skipped_together_share_one_skip() {
    assert_eq!(mined(&[("abcd", 1), ("ad", 1)], 0.0), "->(a X(->(b c) tau) d)");
    assert_eq!(mined(&[("abc", 1), ("ab", 1), ("a", 1)], 0.0), "->(a X(->(b X(c tau)) tau))");
}

#[test]
fn each_fall_through_is_taken() {
    assert_eq!(mined(&[("abcd", 1), ("cdab", 1), ("bcda", 1)], 0.0), "+(a b ->(c d))");
    assert_eq!(
        mined(&[("xabc", 1), ("abxc", 1), ("abcx", 1), ("ac", 1), ("bc", 1), ("ab", 1)], 0.0),
        "+(X(a tau) ->(X(b tau) X(c tau)) X(x tau))"
    );
    assert_eq!(mined(&[("ab", 1), ("abab", 1)], 0.0), "*(->(a b) tau)");
}

#[test]
fn the_threshold_drops_rare_skips_repeats_and_swaps() {
    let log = [("abcd", 50), ("acd", 1), ("abbcd", 1), ("dabc", 1)];
    assert_eq!(mined(&log, 0.2), "->(a b c d)");
    assert_ne!(mined(&log, 0.0), "->(a b c d)");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let names: Vec<String> = (0..1000).map(|code| format!("{code:04}")).collect();
    let prefixes: Vec<_> = (1..=names.len()).map(|length| (names[..length].to_vec(), 1)).collect();
    let log = Variants::from_named(&prefixes).unwrap();
    let net = mine(&log, 0.0, &Monitor::default()).unwrap().to_net(log.activities());
    assert_eq!(net.activities().len(), names.len());
}
