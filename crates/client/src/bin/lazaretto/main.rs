//! The `lazaretto` command.

mod agent;
mod args;
mod eval;
mod render;
mod rows;
mod scan;

use std::{
    io::{self, BufWriter, ErrorKind, Write},
    process::ExitCode,
};

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use lazaretto::Error;
use lazaretto_protocol::Code;
use render::Printer;

/// Something was stopped by the filter.
const BLOCKED: u8 = 1;
const FAILED: u8 = 2;

fn main() -> ExitCode {
    let args = Args::parse();
    let mut printer = Printer { out: BufWriter::with_capacity(64 * 1024, io::stdout().lock()), json: args.json };
    let mut status = 0;
    let outcome = run(args, &mut printer, &mut status);
    let flushed = printer.out.flush();
    match outcome.and(flushed.map_err(Into::into)) {
        // The reader has what it wanted.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) => {}
        Err(error) => status = report(&error, &mut printer),
        Ok(()) => {}
    }
    ExitCode::from(status)
}

fn run(args: Args, printer: &mut Printer<impl Write>, status: &mut u8) -> anyhow::Result<()> {
    match args.command {
        Command::Agent(command) => agent::run(command, &args.profile, printer),
        Command::Scan(options) => scan::run(&options, printer, status),
        Command::Eval(options) => eval::run(&options, printer),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "lazaretto", &mut script);
            Ok(printer.out.write_all(&script)?)
        }
    }
}

fn report(error: &anyhow::Error, printer: &mut Printer<impl Write>) -> u8 {
    let problem = if let Some(Error::Refused(problem)) = error.downcast_ref() { Some(problem) } else { None };
    if let Some(problem) = problem.filter(|_| printer.json) {
        // There is nowhere left to report a failure to report.
        let _ = printer.json_line(problem).and_then(|()| printer.out.flush());
    }
    render::warn(error);
    if problem.is_some_and(|problem| matches!(problem.code, Code::Secret | Code::Personal)) { BLOCKED } else { FAILED }
}
