//! Which way a language is written. `dir="auto"` would go by the first letter, which may be that of a
//! Latin name.

const SCRIPTS: &str = "adlm arab hebr mand nkoo rohg syrc thaa";
const LANGUAGES: &str = "ar arz ckb dv fa he iw ks lrc mzn nqo prs ps sd syr ug ur yi";

/// The value of `dir` for a language tag.
pub fn direction(locale: &str) -> &'static str {
    let mut subtags = locale.split('-');
    let language = subtags.next().unwrap_or_default();
    let (subtag, right_to_left) = match subtags.next() {
        Some(script) if script.len() == 4 => (script, SCRIPTS),
        _ => (language, LANGUAGES),
    };
    if right_to_left.split(' ').any(|it| it.eq_ignore_ascii_case(subtag)) { "rtl" } else { "ltr" }
}
