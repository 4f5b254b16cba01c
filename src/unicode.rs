//! The functions that need Unicode's tables: parsing a URL, whose host may be international, and
//! decomposing text.

pub use url::Url;

pub fn nfkd(text: &str) -> String {
    icu_normalizer::DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into_owned()
}
