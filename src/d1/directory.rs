//! Which handles exist, and whose a key is. Neither ever changes, so what is found is cached.

use std::{cell::RefCell, collections::HashMap, hash::Hash, thread::LocalKey};

use lazaretto_protocol::{Handle, KeyId, PublicKey};
use lazaretto_relay::storage::Fault;
use worker::Env;

use super::run;
use crate::platform::fault;

/// About 3 MB of keys, of the isolate's 128.
const CACHED: usize = 10_000;

type Cache<K, V> = RefCell<HashMap<K, V>>;

thread_local! {
    static KEYS: Cache<KeyId, (Handle, PublicKey)> = Cache::default();
    static HANDLES: Cache<Handle, ()> = Cache::default();
}

pub async fn owner_of(env: &Env, keyid: &KeyId) -> Result<Option<(Handle, PublicKey)>, Fault> {
    let look_up = async {
        let query = "SELECT json_array(agent, x) AS json FROM keys WHERE keyid = ?";
        let row: Option<(Handle, String)> = run(env, &[(query, &[keyid.as_str().into()])]).await?.pop();
        row.map(|(handle, x)| Ok((handle, x.parse().map_err(fault)?))).transpose()
    };
    cached(&KEYS, keyid, look_up).await
}

pub async fn has_agent(env: &Env, handle: &Handle) -> Result<bool, Fault> {
    let look_up = async {
        Ok(run(env, &[("SELECT 'null' AS json FROM agents WHERE handle = ?", &[handle.as_str().into()])]).await?.pop())
    };
    Ok(cached(&HANDLES, handle, look_up).await?.is_some())
}

/// Returns whose the key is now.
pub async fn add_key(env: &Env, handle: &Handle, key: PublicKey) -> Result<Handle, Fault> {
    let (keyid, x) = (key.id(), key.to_string());
    let row = [keyid.as_str().into(), handle.as_str().into(), x.as_str().into()];
    let statements = [
        ("INSERT INTO keys VALUES (?, ?, ?) ON CONFLICT DO NOTHING", &row[..]),
        ("SELECT json_quote(agent) AS json FROM keys WHERE keyid = ?", &row[..1]),
    ];
    run(env, &statements).await?.pop().ok_or_else(|| fault("a key vanished from the directory"))
}

async fn cached<K: Clone + Eq + Hash, V: Clone>(
    cache: &'static LocalKey<Cache<K, V>>,
    key: &K,
    look_up: impl Future<Output = Result<Option<V>, Fault>>,
) -> Result<Option<V>, Fault> {
    if let Some(value) = cache.with_borrow(|cache| cache.get(key).cloned()) {
        return Ok(Some(value));
    }
    Ok(look_up.await?.inspect(|value| {
        cache.with_borrow_mut(|cache| {
            if cache.len() >= CACHED {
                cache.clear();
            }
            cache.insert(key.clone(), value.clone());
        });
    }))
}
