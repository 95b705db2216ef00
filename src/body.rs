//! Reads a stream up to a limit, so that an endless body costs no more than a long one.

use wasm_bindgen::{JsCast, JsValue, prelude::wasm_bindgen};
use worker::{
    js_sys::{Promise, Uint8Array},
    wasm_bindgen_futures::JsFuture,
    web_sys::ReadableStream,
};

pub struct Body(Reader);

pub enum BodyError {
    TooLarge,
    Broken,
}

#[wasm_bindgen]
extern "C" {
    type Stream;
    type Reader;
    type Chunk;

    #[wasm_bindgen(method, catch, js_name = getReader)]
    fn reader(this: &Stream) -> Result<Reader, JsValue>;
    #[wasm_bindgen(method)]
    fn read(this: &Reader) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Chunk) -> Option<Uint8Array>;
}

impl Body {
    pub fn open(stream: ReadableStream) -> Result<Self, BodyError> {
        stream.unchecked_into::<Stream>().reader().map(Self).map_err(|_| BodyError::Broken)
    }

    pub async fn read(&self, limit: usize) -> Result<Vec<u8>, BodyError> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.next().await? {
            if bytes.len() + chunk.length() as usize > limit {
                return Err(BodyError::TooLarge);
            }
            bytes.append(&mut chunk.to_vec());
        }
        Ok(bytes)
    }

    /// Throws the rest away, up to 32 MiB of it.
    pub async fn discard(&self) {
        let mut left = 32u32 << 20;
        while left > 0
            && let Ok(Some(chunk)) = self.next().await
        {
            left = left.saturating_sub(chunk.length());
        }
    }

    async fn next(&self) -> Result<Option<Uint8Array>, BodyError> {
        Ok(JsFuture::from(self.0.read()).await.map_err(|_| BodyError::Broken)?.unchecked_into::<Chunk>().value())
    }
}
