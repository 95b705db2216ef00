//! `wrangler dev`, on loopback, calling nobody.

use std::{
    fs::File,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use lazaretto::{Client, Transport, new_key};

const START_DEADLINE: Duration = Duration::from_secs(90);

pub struct DevServer {
    pub url: String,
    wrangler: Child,
}

impl DevServer {
    /// Serves in the foreground until it is interrupted.
    pub fn run(port: u16, state: &Path, extra_args: &[String]) -> Result<()> {
        check_free(port)?;
        migrate(state)?;
        let mut wrangler = serve(port, state);
        wrangler.args(extra_args);
        // In our place, so that a signal to this process stops the server.
        #[cfg(unix)]
        return Err(std::os::unix::process::CommandExt::exec(&mut wrangler).into());
        #[cfg(not(unix))]
        return Self { url: String::new(), wrangler: wrangler.spawn()? }.wait();
    }

    /// Returns once the relay is ready. Its state and its log go in `directory`.
    pub fn start_quietly(port: u16, directory: &Path) -> Result<Self> {
        let (state, log_path) = (directory.join("state"), directory.join("wrangler.log"));
        migrate(&state)?;
        let log = File::create(&log_path)?;
        let wrangler = serve(port, &state).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?;
        let mut server = Self { url: format!("http://127.0.0.1:{port}"), wrangler };

        let client = Client::new(Transport::new(server.url.parse()?)?, new_key()?);
        let started = Instant::now();
        while client.transport().exchange::<serde_json::Value>(&client.request("GET", "/healthz", None)).is_err() {
            if server.wrangler.try_wait()?.is_some() || started.elapsed() > START_DEADLINE {
                bail!("wrangler dev did not start; see {}", log_path.display());
            }
            thread::sleep(Duration::from_millis(100));
        }
        Ok(server)
    }

    pub fn wait(mut self) -> Result<()> {
        let status = self.wrangler.wait()?;
        ensure!(status.success(), "wrangler dev ended with {status}");
        Ok(())
    }
}

impl Drop for DevServer {
    fn drop(&mut self) {
        // SIGTERM, which lets wrangler take workerd down with it. `Child::kill` would not.
        if matches!(self.wrangler.try_wait(), Ok(None)) {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.wrangler.id())]).status();
        }
    }
}

pub fn check_free(port: u16) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    listener.map(drop).with_context(|| format!("port {port} is not free; stop what uses it, or pass PORT=another"))
}

fn migrate(state: &Path) -> Result<()> {
    let mut apply = wrangler(&["d1", "migrations", "apply", "DB", "--local"], state);
    let output = apply.stdin(Stdio::null()).output().context("cannot run node; `make setup` installs it")?;
    ensure!(output.status.success(), "the migrations failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn serve(port: u16, state: &Path) -> Command {
    let port = port.to_string();
    wrangler(
        &["dev", "--ip", "127.0.0.1", "--port", &port, "--inspector-port", "0", "--var", "REGISTRATION:open"],
        state,
    )
}

fn wrangler(args: &[&str], state: &Path) -> Command {
    let mut command = Command::new("node");
    command
        .args(["--no-warnings", "node_modules/wrangler/wrangler-dist/cli.js"])
        .args(args)
        .arg("--persist-to")
        .arg(state);
    command.envs([
        ("WRANGLER_SEND_METRICS", "false"),
        ("WRANGLER_SEND_ERROR_REPORTS", "false"),
        ("CLOUDFLARE_CF_FETCH_ENABLED", "false"),
        // The banner is what looks for updates.
        ("WRANGLER_HIDE_BANNER", "true"),
        // Otherwise wrangler reads a refused body to its end before it answers, and an endless one for ever.
        ("WRANGLER_DISABLE_REQUEST_BODY_DRAINING", "true"),
    ]);
    command
}
