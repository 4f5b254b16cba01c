//! JSON text as a tree that borrows from it. Unlike `Value`, it keeps a repeated name for its reader to refuse.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// Types are read from this, because `serde_json` compiles a parser of its own into every one of them.
pub struct Tree<'a>(pub(super) Node<'a>);

pub(super) enum Node<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(Cow<'a, str>),
    List(Children<'a>),
    /// Names and values in turn.
    Object(Children<'a>),
}

pub(super) struct Children<'a> {
    nodes: Vec<Node<'a>>,
    /// How often a reader has asked for the next one. After a failure, that says where it stood.
    asked: Cell<usize>,
}

impl<'a> Children<'a> {
    fn new(nodes: Vec<Node<'a>>) -> Self {
        Self { nodes, asked: Cell::new(0) }
    }

    pub fn rewound(&self) -> &Self {
        self.asked.set(0);
        self
    }

    pub fn next(&self) -> Option<&Node<'a>> {
        self.nodes.get(self.asked.replace(self.asked.get() + 1))
    }

    pub fn as_slice(&self) -> &[Node<'a>] {
        &self.nodes
    }

    fn current(&self) -> Option<usize> {
        self.asked.get().checked_sub(1)
    }
}

impl<'a> Tree<'a> {
    pub fn parse(bytes: &'a [u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(bytes).map(Self)
    }

    pub fn read<'t, T: Deserialize<'t>>(&'t self) -> serde_json::Result<T> {
        T::deserialize(&self.0)
    }

    /// Takes a member's value out of an object. A missing one is `null`.
    #[must_use]
    pub fn take(&mut self, name: &str) -> Self {
        let Node::Object(members) = &mut self.0 else { return Self(Node::Null) };
        let found = members.nodes.chunks_exact_mut(2).find_map(|member| match member {
            [Node::Text(it), value] if it == name => Some(std::mem::replace(value, Node::Null)),
            _ => None,
        });
        Self(found.unwrap_or(Node::Null))
    }

    /// Where a first [`Tree::read`] has failed, like `actions[0].id`. Empty at the top.
    pub fn path_at_fault(&self) -> String {
        let (mut path, mut node) = (String::new(), &self.0);
        while let Some((step, child)) = node.step_at_fault() {
            path.push_str(&step);
            node = child;
        }
        path.strip_prefix('.').unwrap_or(&path).into()
    }
}

impl Node<'_> {
    fn step_at_fault(&self) -> Option<(String, &Self)> {
        match self {
            Self::List(items) => {
                let index = items.current()?;
                Some((format!("[{index}]"), items.nodes.get(index)?))
            }
            Self::Object(members) => match members.nodes.chunks(2).nth(members.current()? / 2)? {
                [Self::Text(name), value] => Some((format!(".{name}"), value)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl<'a> Deserialize<'a> for Node<'a> {
    fn deserialize<D: Deserializer<'a>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(Builder)
    }
}

struct Builder;

impl<'a> Visitor<'a> for Builder {
    type Value = Node<'a>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Node<'a>, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node<'a>, E> {
        Ok(Node::Bool(value))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node<'a>, E> {
        Ok(Node::Unsigned(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node<'a>, E> {
        Ok(Node::Signed(number))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node<'a>, E> {
        Ok(Node::Float(number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Node<'a>, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_str<E>(self, unescaped: &str) -> Result<Node<'a>, E> {
        Ok(Node::Text(unescaped.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Node<'a>, A::Error> {
        let mut nodes = Vec::new();
        while let Some(item) = items.next_element()? {
            nodes.push(item);
        }
        Ok(Node::List(Children::new(nodes)))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Node<'a>, A::Error> {
        let mut nodes = Vec::new();
        while let Some(name) = members.next_key()? {
            nodes.push(name);
            nodes.push(members.next_value()?);
        }
        Ok(Node::Object(Children::new(nodes)))
    }
}
