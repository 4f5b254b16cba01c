//! Reading a type from a tree. Each method here is compiled once per type, so it offers the visitor
//! only the one shape that the type can have: a struct is never read from an array.

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, MapAccess,
    SeqAccess, Unexpected, VariantAccess, Visitor,
};
use serde_json::{Error, Result};

use super::tree::{Children, Node};

impl<'a> Node<'a> {
    fn unlike(&self, expected: &dyn Expected) -> Error {
        let found = match self {
            Self::Null => Unexpected::Unit,
            Self::Bool(value) => Unexpected::Bool(*value),
            Self::Unsigned(number) => Unexpected::Unsigned(*number),
            Self::Signed(number) => Unexpected::Signed(*number),
            Self::Float(number) => Unexpected::Float(*number),
            Self::Text(text) => Unexpected::Str(text),
            Self::List(_) => Unexpected::Seq,
            Self::Object(_) => Unexpected::Map,
        };
        Error::invalid_type(found, expected)
    }

    fn text(&self, expected: &dyn Expected) -> Result<&str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(self.unlike(expected)) }
    }

    fn items(&self, expected: &dyn Expected) -> Result<&Children<'a>> {
        if let Self::List(items) = self { Ok(items.rewound()) } else { Err(self.unlike(expected)) }
    }

    fn members(&self, expected: &dyn Expected) -> Result<&Children<'a>> {
        if let Self::Object(it) = self { Ok(it.rewound()) } else { Err(self.unlike(expected)) }
    }
}

/// Methods of `Deserializer` that are the same as another.
macro_rules! same_as {
    ($target:ident: $($method:ident($($unused:ty),*))+) => {
        $(fn $method<V: Visitor<'t>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        })+
    };
}

impl<'t> Deserializer<'t> for &'t Node<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Node::Null => visitor.visit_unit(),
            Node::Bool(value) => visitor.visit_bool(*value),
            Node::Unsigned(number) => visitor.visit_u64(*number),
            Node::Signed(number) => visitor.visit_i64(*number),
            Node::Float(number) => visitor.visit_f64(*number),
            Node::Text(text) => visitor.visit_str(text),
            Node::List(items) => visitor.visit_seq(items.rewound()),
            Node::Object(members) => visitor.visit_map(members.rewound()),
        }
    }

    fn deserialize_str<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        let text = self.text(&visitor)?;
        visitor.visit_str(text)
    }

    fn deserialize_seq<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        let items = self.items(&visitor)?;
        visitor.visit_seq(items)
    }

    fn deserialize_map<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        let members = self.members(&visitor)?;
        visitor.visit_map(members)
    }

    fn deserialize_option<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        if let Node::Null = self { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'t>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'t>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let variant = self.variant(&visitor)?;
        visitor.visit_enum(variant)
    }

    fn deserialize_ignored_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    same_as!(deserialize_str: deserialize_string() deserialize_identifier());
    same_as!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&str, usize));
    same_as!(deserialize_map: deserialize_struct(&str, &[&str]));
    serde::forward_to_deserialize_any! {
        <V: Visitor<'t>> bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct
    }
}

impl<'t> SeqAccess<'t> for &'t Children<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        Children::next(self).map(|item| seed.deserialize(item)).transpose()
    }
}

impl<'t> MapAccess<'t> for &'t Children<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(Children::next(self).unwrap_or(&Node::Null))
    }
}

/// `"name"`, or `{"name": content}`.
struct Variant<'t> {
    name: &'t Node<'t>,
    content: &'t Node<'t>,
}

impl Node<'_> {
    fn variant(&self, expected: &dyn Expected) -> Result<Variant<'_>> {
        match self {
            Self::Text(_) => Ok(Variant { name: self, content: &Node::Null }),
            _ => match self.members(expected)?.as_slice() {
                [name, content] => Ok(Variant { name, content }),
                _ => Err(self.unlike(expected)),
            },
        }
    }
}

impl<'t> EnumAccess<'t> for Variant<'t> {
    type Error = Error;
    type Variant = &'t Node<'t>;

    fn variant_seed<S: DeserializeSeed<'t>>(self, seed: S) -> Result<(S::Value, Self::Variant)> {
        Ok((seed.deserialize(self.name)?, self.content))
    }
}

impl<'t> VariantAccess<'t> for &'t Node<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'t>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    same_as!(deserialize_seq: tuple_variant(usize));
    same_as!(deserialize_map: struct_variant(&[&str]));
}
