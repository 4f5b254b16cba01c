//! What version 0.1 published in `poppy::discovery`, and is now elsewhere.

use crate::config::Config;

pub fn resource(config: &Config) -> String {
    config.poppy_resource()
}
