//! The runtime's WHATWG URL parser, behind the methods of `url::Url` that we use. The guard thus
//! judges the very URL that `fetch` will see.

use url::Host;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = URL)]
    type Parsed;
    #[wasm_bindgen(constructor, catch, js_class = URL)]
    fn new(text: &str) -> Result<Parsed, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn href(this: &Parsed) -> String;
}

pub fn nfkd(text: &str) -> String {
    js_sys::JsString::from(text).normalize("NFKD").into()
}

/// As the parser spells it, so each delimiter below means only one thing (URL Standard §4.5).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url(String);

fn before(text: &str, delimiter: char) -> &str {
    text.split_once(delimiter).map_or(text, |(before, _)| before)
}

impl Url {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        Parsed::new(text).map(|url| Self(url.href())).map_err(|_| "it is not an absolute URL")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn scheme(&self) -> &str {
        before(&self.0, ':')
    }

    fn authority_and_path(&self) -> (&str, &str) {
        let rest = before(before(&self.0, '#'), '?').split_once(':').unwrap_or_default().1;
        let Some(rest) = rest.strip_prefix("//") else { return ("", rest) };
        rest.split_at(before(rest, '/').len())
    }

    pub fn authority(&self) -> &str {
        self.authority_and_path().0
    }

    pub fn path(&self) -> &str {
        self.authority_and_path().1
    }

    pub fn fragment(&self) -> Option<&str> {
        Some(self.0.split_once('#')?.1)
    }

    fn host_and_port(&self) -> (&str, Option<u16>) {
        let address = self.authority().rsplit('@').next().unwrap_or_default();
        let with_port = address.rsplit_once(':').filter(|_| !address.ends_with(']'));
        with_port.map_or((address, None), |(host, port)| (host, port.parse().ok()))
    }

    pub fn host_str(&self) -> Option<&str> {
        Some(self.host_and_port().0).filter(|host| !host.is_empty())
    }

    pub fn port(&self) -> Option<u16> {
        self.host_and_port().1
    }

    /// Right for `http` and `https`. Other schemes leave their hosts unparsed.
    pub fn host(&self) -> Option<Host<&str>> {
        let host = self.host_str()?;
        Some(match host.strip_prefix('[') {
            Some(address) => Host::Ipv6(before(address, ']').parse().ok()?),
            None => host.parse().map_or(Host::Domain(host), Host::Ipv4),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn its_parts_are_those_of_the_url_crate(
            text in r"https?:/{1,3}([a@:]{0,3}@)?(a\.b|ñ\.cl\.|0x7f\.1|10\.0\.0\.1|\[::1\]|\[::ffff:1\.2\.3\.4\])(:(|80|443|8443))?([/?#][a/?#@:\[\]]{0,6})?"
        ) {
            let theirs = url::Url::parse(&text).unwrap();
            let ours = super::Url(theirs.to_string());
            macro_rules! parts {
                ($url:ident) => {(
                    $url.scheme(), $url.authority(), $url.host(), $url.host_str(), $url.port(),
                    $url.path(), $url.fragment(),
                )};
            }
            prop_assert_eq!(parts!(ours), parts!(theirs));
        }
    }
}
