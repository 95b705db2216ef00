//! `lazaretto scan`: the filter, offline.

use std::{
    borrow::Cow,
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};
use lazaretto_filter::{Scan, Verdict, scan};
use lazaretto_protocol::wire_name;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    BLOCKED, FAILED,
    args::ScanOptions,
    render::{self, Printer},
    rows,
};

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    text: Cow<'a, str>,
}

#[derive(Serialize)]
struct Report<'a, Id> {
    id: Id,
    #[serde(flatten)]
    scan: &'a Scan<'a>,
}

/// A file that cannot be read is reported, and the others are still scanned.
pub fn run(options: &ScanOptions, printer: &mut Printer<impl Write>, status: &mut u8) -> Result<()> {
    for path in rows::or_standard_input(&options.files) {
        let outcome = if options.jsonl {
            scan_rows(path, options, printer, status)
        } else {
            scan_text(path, options, printer, status)
        };
        match outcome.with_context(|| rows::name(path)) {
            Err(error)
                if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
            {
                return Err(error);
            }
            Err(error) => {
                printer.out.flush()?;
                render::warn(&error);
                *status = FAILED;
            }
            Ok(()) => {}
        }
    }
    Ok(())
}

fn scan_text(path: &Path, options: &ScanOptions, printer: &mut Printer<impl Write>, status: &mut u8) -> Result<()> {
    let text = rows::read_text(rows::open(path)?)?;
    let scan = judged(&text, options, status);
    if printer.json {
        return Ok(printer.json_line(&Report { id: path.to_string_lossy(), scan: &scan })?);
    }
    let name = render::printable(&rows::name(path));
    for finding in &scan.findings {
        writeln!(
            printer.out,
            "{name}:{}:{}: {}: {}",
            finding.line, finding.column, finding.rule.id, finding.rule.explanation
        )?;
    }
    Ok(writeln!(printer.out, "{name}: {}", wire_name(scan.verdict))?)
}

fn scan_rows(path: &Path, options: &ScanOptions, printer: &mut Printer<impl Write>, status: &mut u8) -> Result<()> {
    rows::each_line(rows::open(path)?, |line| {
        let row: Row = line.parse("a JSON object with a string in `text`")?;
        rows::check_length(row.text.len())?;
        let scan = &judged(&row.text, options, status);
        match row.id {
            Some(id) => printer.json_line(&Report { id, scan }),
            None => printer.json_line(&Report { id: line.number, scan }),
        }?;
        Ok(if line.is_last_ready { printer.out.flush() } else { Ok(()) }?)
    })
}

fn judged<'a>(text: &'a str, options: &ScanOptions, status: &mut u8) -> Scan<'a> {
    let scan = scan(text, options.kind.into());
    if scan.verdict == Verdict::Block {
        *status = BLOCKED.max(*status);
    }
    scan
}
