//! The relay's decisions and their SQL. Nothing here knows Cloudflare, waits, or reads a clock.
//!
//! The Worker checks a request with [`intake`] and passes it to one [`agent::Agent`]. What that agent must then do
//! outside itself comes back as jobs, whose outcomes are handed in again.

pub mod agent;
pub mod budget;
pub mod intake;
mod money;
pub mod quarantine;
pub mod screening;
pub mod settings;
pub mod storage;

pub use money::Money;

#[cfg(test)]
mod tests;
