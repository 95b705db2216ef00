//! What the Makefile needs done. It is run from the root of the repository.

mod bundle;
mod dev;
mod tour;

use std::{fs, path::PathBuf};

use anyhow::Result;
use clap::Parser;
use dev::DevServer;

#[derive(Parser)]
enum Task {
    /// Turn compiled Wasm and its entry module into a Worker
    Bundle { wasm: PathBuf, entry: PathBuf, out: PathBuf },
    /// Apply the migrations and run `wrangler dev`
    Dev {
        port: u16,
        state: PathBuf,
        #[arg(last = true)]
        wrangler_args: Vec<String>,
    },
    /// Play the tour on a fresh relay, then keep serving
    Demo { port: u16 },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bundle { wasm, entry, out } => bundle::bundle(&wasm, &entry, &out),
        Task::Dev { port, state, wrangler_args } => DevServer::run(port, &state, &wrangler_args),
        Task::Demo { port } => {
            dev::check_free(port)?;
            let directory = PathBuf::from(format!(".wrangler/demo-{port}"));
            if directory.exists() {
                fs::remove_dir_all(&directory)?;
            }
            fs::create_dir_all(&directory)?;
            let server = DevServer::start_quietly(port, &directory)?;
            tour::play(&server.url, &std::path::absolute(directory.join("agents"))?)?;
            server.wait()
        }
    }
}
