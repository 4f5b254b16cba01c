//! What takes Unicode's tables: parsing a URL, whose host may be international, and decomposing text.
//! With the `js-unicode` feature both come from the JavaScript runtime, which has the tables already.

#[cfg(all(feature = "js-unicode", any(target_arch = "wasm32", test, clippy)))]
#[cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]
mod js;

#[cfg(not(all(feature = "js-unicode", target_arch = "wasm32")))]
pub use built_in::{Url, nfkd};
#[cfg(all(feature = "js-unicode", target_arch = "wasm32"))]
pub use js::{Url, nfkd};

#[cfg(not(all(feature = "js-unicode", target_arch = "wasm32")))]
mod built_in {
    pub use url::Url;

    pub fn nfkd(text: &str) -> String {
        icu_normalizer::DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into_owned()
    }
}
