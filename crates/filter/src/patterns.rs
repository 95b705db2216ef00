//! The pattern sets of `data/patterns.toml`: an enum of labels for each.

use crate::{
    automaton::{Automaton, Searcher, State},
    hashing::SLOTS,
};

include!(concat!(env!("OUT_DIR"), "/patterns.rs"));
