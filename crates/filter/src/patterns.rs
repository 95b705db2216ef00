//! The pattern sets of `data/patterns.toml`: an enum of labels for each.

use crate::automaton::{Automaton, Openings, Searcher, State};

include!(concat!(env!("OUT_DIR"), "/patterns.rs"));
