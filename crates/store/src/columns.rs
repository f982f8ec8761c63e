//! How the model's values sit in columns.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use jiff::Timestamp;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, Error, OptionalExtension, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::StrDeserializer;

/// The quickest level that finds what two contents of a file have in common.
const COMPRESSION: u32 = 3;

/// JSON text.
pub(crate) struct Json<T>(pub T);

/// Compressed JSON.
pub(crate) struct Packed<T>(pub T);

/// A value that serialises as a plain string, such as a path or a variant's name.
pub(crate) struct Word<T>(pub T);

/// Nanoseconds since 1970.
pub(crate) struct Time(pub Timestamp);

fn unwritable(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::ToSqlConversionFailure(Box::new(error))
}

/// The bytes of a [`Packed`] column.
pub(crate) fn pack(value: &impl Serialize) -> rusqlite::Result<Vec<u8>> {
    let json = serde_json::to_vec(value).map_err(unwritable)?;
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(COMPRESSION));
    encoder.write_all(&json).and_then(|()| encoder.finish()).map_err(unwritable)
}

/// The [`Packed`] value that `query` finds for `key`, if it finds one.
pub(crate) fn unpacked<T: DeserializeOwned>(
    connection: &Connection,
    query: &str,
    key: impl ToSql,
) -> rusqlite::Result<Option<T>> {
    let found =
        connection.prepare_cached(query)?.query_row([key], |row| row.get::<_, Packed<T>>(0));
    Ok(found.optional()?.map(|packed| packed.0))
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0).map(ToSqlOutput::from).map_err(unwritable)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl<T: DeserializeOwned> FromSql for Packed<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let mut json = Vec::new();
        ZlibDecoder::new(value.as_blob()?).read_to_end(&mut json).map_err(FromSqlError::other)?;
        serde_json::from_slice(&json).map(Self).map_err(FromSqlError::other)
    }
}

impl<T: Serialize> ToSql for Word<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let word = serde_json::to_value(&self.0).and_then(serde_json::from_value::<String>);
        word.map(ToSqlOutput::from).map_err(unwritable)
    }
}

impl<T: DeserializeOwned> FromSql for Word<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let word = StrDeserializer::<serde::de::value::Error>::new(value.as_str()?);
        T::deserialize(word).map(Self).map_err(FromSqlError::other)
    }
}

impl ToSql for Time {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        i64::try_from(self.0.as_nanosecond()).map(ToSqlOutput::from).map_err(unwritable)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_nanosecond(value.as_i64()?.into()).map(Self).map_err(FromSqlError::other)
    }
}
