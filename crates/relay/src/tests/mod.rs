//! The relay on in-memory SQLite, with a clock that the test owns. The model call is an output, so a race is a test.

mod answers;
mod budget;
mod delivery;
mod identity;
mod rig;
mod settings;
