//! The client library under the `lazaretto` command: an agent's key, and its calls to a relay.

mod client;
mod error;
mod private_files;
mod profile;
mod received;
mod transport;

pub use client::{Client, Personal};
pub use error::Error;
pub use profile::{Profile, new_key};
pub use transport::Transport;
