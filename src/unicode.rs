//! The functions that need Unicode's tables: parsing a URL, whose host may be international,
//! decomposing text, and classifying characters.

use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory};
use icu_properties::{CodePointMapData, CodePointSetData};
pub use url::Url;

pub fn nfkd(text: &str) -> String {
    icu_normalizer::DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into_owned()
}

pub(crate) fn is_invisible(c: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The ASCII form of any script's decimal digit. Unicode keeps digits in runs from zero to nine.
pub(crate) fn ascii_digit(c: char) -> Option<char> {
    let categories = CodePointMapData::<GeneralCategory>::new();
    let is_digit = |it: &char| categories.get(*it) == GeneralCategory::DecimalNumber;
    let place_in_run = ('0'..=c).rev().take_while(is_digit).count().checked_sub(1)?;
    char::from_digit((place_in_run % 10) as u32, 10)
}
