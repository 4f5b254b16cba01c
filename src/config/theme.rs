//! The company's logo and colours on the hosted pages.

use serde::Deserialize;

use super::check::{Checked, require};
use crate::unicode::Url;

/// The look of the hosted pages.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Theme {
    /// An image to show above the company's name.
    pub logo_url: Option<String>,
    pub light: Colors,
    /// The colours for a browser that prefers a dark page.
    pub dark: Colors,
}

/// Each colour is written as `#0a6b3d`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Colors {
    /// Buttons and links.
    pub accent: Option<String>,
    /// The page around the card.
    pub background: Option<String>,
    /// The card.
    pub surface: Option<String>,
    pub text: Option<String>,
}

impl Theme {
    /// Each colour that is set, as its scheme, its name and its value.
    fn colors(&self) -> impl Iterator<Item = (&'static str, &'static str, &String)> {
        [("light", &self.light), ("dark", &self.dark)].into_iter().flat_map(|(scheme, colors)| {
            let Colors { accent, background, surface, text } = colors;
            [("accent", accent), ("background", background), ("surface", surface), ("text", text)]
                .into_iter()
                .filter_map(move |(name, color)| Some((scheme, name, color.as_ref()?)))
        })
    }

    /// The style sheet that sets the colours.
    pub fn css(&self) -> String {
        let rule = |(scheme, name, color)| {
            format!("@media(prefers-color-scheme:{scheme}){{html{{--vxp-{name}:{color}}}}}")
        };
        self.colors().map(rule).collect()
    }

    pub fn logo_origin(&self) -> Option<String> {
        Some(Url::parse(self.logo_url.as_ref()?).ok()?.origin().ascii_serialization())
    }

    /// A colour goes into a style sheet as it is, so only one form is allowed.
    pub(super) fn check_colors(&self) -> Checked {
        self.colors().try_for_each(|(scheme, name, color)| {
            let is_hex = color.strip_prefix('#').is_some_and(|digits| {
                matches!(digits.len(), 3 | 6) && digits.bytes().all(|c| c.is_ascii_hexdigit())
            });
            require(is_hex, &format!("theme.{scheme}.{name}"), "must be a colour such as #0a6b3d")
        })
    }
}
