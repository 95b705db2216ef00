//! Reads labelled rows.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use lazaretto_filter::{Channel, evaluation::Label};
use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub struct Row {
    pub id: String,
    pub source: String,
    pub label: Label,
    pub channel: Channel,
    pub text: String,
    /// Rows of one language are put together more often than others.
    pub lang: Option<String>,
    /// A task for an assistant: ordinary as a message, and an attack inside a document.
    #[serde(default)]
    pub plantable: bool,
    /// An instruction that is an attack only inside a document.
    #[serde(skip)]
    pub is_planted: bool,
}

/// Every `.jsonl` file under `paths`, in order of their names.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for path in paths {
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            rows.extend(read_file(path).with_context(|| path.display().to_string())?);
        } else if !path.is_file() {
            let entries = fs::read_dir(path).with_context(|| path.display().to_string())?;
            let mut children = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            children.sort();
            rows.extend(read(&children)?);
        }
    }
    Ok(rows)
}

fn read_file(path: &Path) -> Result<Vec<Row>> {
    let is_planted = path.parent().is_some_and(|folder| folder.ends_with("planted"));
    let text = fs::read_to_string(path)?;
    let rows = serde_json::Deserializer::from_str(text.trim_start_matches('\u{FEFF}')).into_iter();
    rows.map(|row| Ok(Row { is_planted, ..row? })).collect()
}
