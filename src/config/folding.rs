//! Text as it is compared with the configured phrases: case, accents and punctuation aside.

use crate::unicode::nfkd;

/// Gives the text in lower case and without accents.
pub(crate) fn folded(text: &str) -> String {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    nfkd(text).chars().filter(|c| !is_accent(c)).flat_map(char::to_lowercase).collect()
}

/// Splits text into folded words. "Don't" is one word.
pub(crate) fn words(text: &str) -> Vec<String> {
    let text = folded(text).replace(['\'', '’'], "");
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}
