//! The stored form of the engine's state.
//!
//! Each part of the state declares its form with [`stored!`]: a key for each field, and what a sound value is.
//! Renaming a field leaves the form as it is. Changing a declaration needs a new version: see `engine/checkpoint.rs`.

use crate::error::{Error, Result, bail};
use serde_json::Value;
use std::collections::{BTreeMap, VecDeque};

/// Two years of chip cycles. No time or count is larger, which keeps all arithmetic on them from overflowing.
pub const LARGEST: f64 = 1.2e14;

pub trait Stored: Sized {
    fn store(&self) -> Value;
    fn load(value: &Value) -> Result<Self>;
}

/// Declares a struct's form: `"key": field`, then perhaps `where` and checks on the stored value.
/// The fields after `unstored` start from their defaults.
macro_rules! stored {
    ($type:ty { $($key:literal: $field:ident $(where $($check:expr),+)?;)* } $(unstored { $($other:ident),* })?) => {
        impl $crate::stored::Stored for $type {
            fn store(&self) -> serde_json::Value {
                let entries = [$(($key.to_string(), $crate::stored::Stored::store(&self.$field))),*];
                serde_json::Value::Object(entries.into_iter().collect())
            }

            fn load(value: &serde_json::Value) -> $crate::error::Result<Self> {
                #[allow(unused_imports)]
                use $crate::stored::Check::*;
                Ok(Self {
                    $($field: $crate::stored::field(value, $key, &[$($($check),+)?])?,)*
                    $($($other: Default::default(),)*)?
                })
            }
        }
    };
}
pub(crate) use stored;

/// For types whose serde form is itself a stated one, such as a command's in a take.
macro_rules! stored_as_serde {
    ($($type:ty),*) => {$(
        impl $crate::stored::Stored for $type {
            fn store(&self) -> serde_json::Value {
                serde_json::to_value(self).unwrap_or_default()
            }

            fn load(value: &serde_json::Value) -> $crate::error::Result<Self> {
                serde::Deserialize::deserialize(value).map_err($crate::error::Error::new)
            }
        }
    )*};
}
pub(crate) use stored_as_serde;

stored_as_serde!(bool, char, u8, u16, u32, u64, usize, i8, i16, i64, f32, f64);

pub enum Check {
    /// Every number in the value is from 0 to this.
    AtMost(f64),
    Between(f64, f64),
    /// The value is a list this long.
    Length(usize),
}

impl Check {
    fn apply(&self, value: &Value) -> Result<()> {
        let (least, most) = match *self {
            Self::AtMost(most) => (0.0, most),
            Self::Between(least, most) => (least, most),
            Self::Length(length) if value.as_array().is_some_and(|list| list.len() == length) => {
                return Ok(());
            }
            Self::Length(length) => bail!("it is not a list of {length}"),
        };
        match value {
            Value::Array(list) => list.iter().try_for_each(|item| self.apply(item)),
            Value::Object(table) => table.values().try_for_each(|item| self.apply(item)),
            Value::Number(number)
                if !number.as_f64().is_some_and(|number| (least..=most).contains(&number)) =>
            {
                bail!("{number} is outside {least} to {most}")
            }
            _ => Ok(()),
        }
    }
}

pub fn field<T: Stored>(table: &Value, key: &str, checks: &[Check]) -> Result<T> {
    let Some(value) = table.get(key) else { bail!("{key} is missing") };
    let loaded = checks.iter().try_for_each(|check| check.apply(value)).and_then(|()| T::load(value));
    loaded.map_err(|error| Error::new(format!("{key}: {error}")))
}

impl<T: Stored> Stored for Option<T> {
    fn store(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::store)
    }

    fn load(value: &Value) -> Result<Self> {
        if value.is_null() { Ok(None) } else { T::load(value).map(Some) }
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn store(&self) -> Value {
        self.iter().map(T::store).collect()
    }

    fn load(value: &Value) -> Result<Self> {
        value.as_array().ok_or_else(|| Error::new("it is not a list"))?.iter().map(T::load).collect()
    }
}

impl<T: Stored> Stored for VecDeque<T> {
    fn store(&self) -> Value {
        self.iter().map(T::store).collect()
    }

    fn load(value: &Value) -> Result<Self> {
        Vec::load(value).map(Self::from)
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn store(&self) -> Value {
        self.iter().map(T::store).collect()
    }

    fn load(value: &Value) -> Result<Self> {
        Vec::load(value)?.try_into().map_err(|_| Error::new(format!("it is not a list of {N}")))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn store(&self) -> Value {
        vec![self.0.store(), self.1.store()].into()
    }

    fn load(value: &Value) -> Result<Self> {
        Check::Length(2).apply(value)?;
        Ok((A::load(&value[0])?, B::load(&value[1])?))
    }
}

/// A list of pairs.
impl<K: Stored + Ord, V: Stored> Stored for BTreeMap<K, V> {
    fn store(&self) -> Value {
        self.iter().map(|(key, value)| vec![key.store(), value.store()]).collect()
    }

    fn load(value: &Value) -> Result<Self> {
        Ok(Vec::<(K, V)>::load(value)?.into_iter().collect())
    }
}

impl<T: Stored> Stored for Box<T> {
    fn store(&self) -> Value {
        T::store(self)
    }

    fn load(value: &Value) -> Result<Self> {
        T::load(value).map(Self::new)
    }
}
