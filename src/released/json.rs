#![allow(deprecated)]

use std::cell::RefCell;
use std::marker::PhantomData;

use serde::Deserialize;
use serde_json::Value;

#[deprecated = "use serde_json::Value, and serde_path_to_error for the path"]
pub struct Tree<'a> {
    value: Value,
    path_at_fault: RefCell<String>,
    text: PhantomData<&'a [u8]>,
}

impl<'a> Tree<'a> {
    fn new(value: Value) -> Self {
        Self { value, path_at_fault: RefCell::default(), text: PhantomData }
    }

    pub fn parse(bytes: &'a [u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(bytes).map(Self::new)
    }

    pub fn read<'t, T: Deserialize<'t>>(&'t self) -> serde_json::Result<T> {
        crate::json::convert(&self.value).map_err(|misread| {
            self.path_at_fault.replace(misread.path);
            misread.error
        })
    }

    /// Takes a member's value out of an object. A missing one is `null`.
    #[must_use]
    pub fn take(&mut self, name: &str) -> Self {
        Self::new(self.value.get_mut(name).map(Value::take).unwrap_or_default())
    }

    /// Where [`Tree::read`] has failed, like `actions[0].id`. Empty at the top.
    pub fn path_at_fault(&self) -> String {
        self.path_at_fault.borrow().clone()
    }
}
