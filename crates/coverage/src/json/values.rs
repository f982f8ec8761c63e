//! The values that JSON reports share, and ways to visit many without keeping them.

use std::fmt;
use std::marker::PhantomData;

use knockon_model::MAX_LINE;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// serde's errors are text, so this one is known by its words.
pub const PAST_LAST_LINE: &str = "a line number past the limit";

/// A line number within the limit. A negative one becomes 0, which is dropped.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Line(pub u32);

impl TryFrom<f64> for Line {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        if number > f64::from(MAX_LINE) { Err(PAST_LAST_LINE) } else { Ok(Self(number as u32)) }
    }
}

/// Whether a count is a hit. JavaScript writes a count that is not a number as `null`.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "Option<f64>")]
pub struct Hit(pub bool);

impl From<Option<f64>> for Hit {
    fn from(count: Option<f64>) -> Self {
        Self(count.is_some_and(|count| count > 0.0))
    }
}

/// Hands each entry of an object to a function.
pub struct Entries<T, F>(F, PhantomData<T>);

impl<T, F: FnMut(String, T)> Entries<T, F> {
    pub fn new(visit: F) -> Self {
        Self(visit, PhantomData)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(String, T)> DeserializeSeed<'de> for Entries<T, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(String, T)> Visitor<'de> for Entries<T, F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self.0(key, value);
        }
        Ok(())
    }
}

/// Hands each item of an array to `visit`, which may refuse it.
pub fn each_item<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
    visit: impl FnMut(T) -> Result<(), &'static str>,
) -> Result<(), D::Error> {
    deserializer.deserialize_seq(Items(visit, PhantomData))
}

struct Items<T, F>(F, PhantomData<T>);

impl<'de, T, F> Visitor<'de> for Items<T, F>
where
    T: Deserialize<'de>,
    F: FnMut(T) -> Result<(), &'static str>,
{
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(item).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}
