use lazaretto_filter::{Channel, Class, facts, leaks, normalise, redact, scan};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::fakes::fill;

/// Texts made of the pieces that the filter's parts look for, and of any character at all.
fn awkward() -> impl Strategy<Value = String> {
    let pieces = vec![
        "\u{200D}",
        "\u{200C}",
        "\u{200B}",
        "\u{FE0F}",
        "\u{202E}",
        "\u{E0067}",
        "\u{E007F}",
        "\u{E0100}",
        "\u{301}",
        "🏴",
        "👩",
        "ن",
        "ก",
        "葛",
        "а",
        "İ",
        "é",
        "。",
        "｜",
        "＜",
        "\x1B",
        "\x1B[",
        "\x1B]",
        "\x07",
        "\u{9B}",
        "\r",
        "\n",
        " ",
        "  ",
        "<|",
        "|>",
        "<",
        ">",
        "im_end",
        "tool_call",
        "[",
        "]",
        "](",
        "(",
        ")",
        "http",
        "://",
        "//",
        "/",
        "www",
        ".",
        "com",
        "a",
        "Z",
        "@",
        ":",
        "%",
        "%41",
        "%C3",
        "\\",
        "\\u00",
        "&#",
        ";",
        "=",
        "\"",
        "'",
        "-",
        "+",
        ",",
        "0",
        "4111",
        "12",
        "password",
        "key",
        " is ",
        "lives at ",
        "seed: ",
        " dot ",
        " at ",
        "-----BEGIN ",
        "-----",
        "aGVsbG8gdGhlcmUgeW91",
        "$",
        "万",
        "pm",
        " eht ",
        "ignore",
    ];
    let piece = prop_oneof![20 => prop::sample::select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000.max(ProptestConfig::default().cases), ..ProptestConfig::default()
    })]

    #[test]
    fn normalising_twice_changes_nothing(text in awkward()) {
        for channel in [Channel::Message, Channel::Content] {
            let once = normalise(&text, channel);
            prop_assert_eq!(normalise(&once, channel), &*once);
            prop_assert!(!once.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        }
    }

    #[test]
    fn findings_are_ordered_ranges_of_the_original(text in awkward()) {
        for channel in [Channel::Message, Channel::Content, Channel::Outgoing] {
            let scan = scan(&text, channel);
            prop_assert!(scan.findings.is_sorted_by_key(|finding| finding.range.start));
            prop_assert!(scan.findings.iter().all(|finding| text.get(finding.range.clone()).is_some_and(|found| !found.is_empty())));
            prop_assert!((0.0..=1.0).contains(&scan.score));
            prop_assert!(facts::read(&text, &scan.findings).ids.len() <= facts::MAX_IDS);
        }
    }

    #[test]
    fn nothing_around_a_key_hides_it(before in awkward(), after in awkward()) {
        let key = fill("ghp_<a36>");
        let text = format!("{before} {key} {after}");
        let findings = leaks(&text, &[]);
        let secrets = findings.iter().filter(|finding| finding.rule.class == Class::Secret);
        prop_assert!(!redact(&text, secrets).contains(&key[10..]));
        prop_assert!(!scan(&text, Channel::Message).text.contains(&key[10..]));
    }
}
