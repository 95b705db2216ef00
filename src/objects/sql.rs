//! An object's SQLite, as the relay's `Storage`.

use lazaretto_relay::storage::{Failure, Fault, Storage, Value};
use wasm_bindgen::{JsCast, JsValue, prelude::wasm_bindgen};
use worker::{SqlStorage, State, js_sys::Array};

use crate::platform::{fault, js_fault};

// `worker`'s cursor methods do not catch, so an SQL error on a later row would end the isolate.
#[wasm_bindgen]
extern "C" {
    type Database;
    type Cursor;
    #[wasm_bindgen(method, catch, variadic)]
    fn exec(this: &Database, sql: &str, parameters: Vec<JsValue>) -> Result<Cursor, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn raw(this: &Cursor) -> Result<Cursor, JsValue>;
    #[wasm_bindgen(method, catch, js_name = toArray)]
    fn to_array(this: &Cursor) -> Result<Vec<Array>, JsValue>;
}

pub struct Sqlite {
    pub storage: worker::Storage,
    sql: SqlStorage,
}

impl Sqlite {
    pub fn open(state: &State, schema: &str) -> Result<Self, Fault> {
        let storage = state.storage();
        let sqlite = Self { sql: storage.sql(), storage };
        sqlite.run(schema.trim_end(), &[])?;
        Ok(sqlite)
    }
}

impl Storage for Sqlite {
    fn run(&self, sql: &str, parameters: &[Value]) -> Result<Vec<String>, Fault> {
        let database: &Database = self.sql.as_ref().unchecked_ref();
        let rows =
            database.exec(sql, parameters.iter().map(to_js).collect()).and_then(|cursor| cursor.raw()?.to_array());
        rows.map_err(js_fault)?
            .iter()
            .map(|row| row.get(0).as_string().ok_or_else(|| fault("a column is not text")))
            .collect()
    }

    fn transaction<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        let mut failure = None;
        let outcome = self.storage.transaction_sync(|| {
            work().map_err(|error| {
                failure = Some(error);
                "rolled back".into()
            })
        });
        outcome.map_err(|error| failure.unwrap_or_else(|| fault(error).into()))
    }
}

pub fn to_js(value: &Value) -> JsValue {
    match *value {
        Value::Integer(integer) => (integer as f64).into(),
        Value::Text(text) => text.into(),
    }
}
