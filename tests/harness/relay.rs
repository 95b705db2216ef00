//! One workerd process, with a state directory of its own.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::Mutex,
};

use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::{Agent, Answer, agent::exchange, repository};

pub struct Relay {
    pub url: String,
    options: Value,
    process: Process,
    directory: TempDir,
}

struct Process {
    node: Child,
    pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
}

impl Relay {
    /// Migrated, with open registration and these variables.
    pub fn start(vars: &[(&str, &str)]) -> Self {
        Self::unmigrated(vars).migrated()
    }

    pub fn unmigrated(vars: &[(&str, &str)]) -> Self {
        Self::launch("build", vars, None)
    }

    /// With an `AI` binding that passes its calls to `url`.
    pub fn with_workers_ai(url: &str, vars: &[(&str, &str)]) -> Self {
        Self::launch("build", vars, Some(url)).migrated()
    }

    /// Another Worker with the same bindings, whose `entry.js` is in `directory`.
    pub fn of_worker(directory: &str) -> Self {
        Self::launch(directory, &[], None).migrated()
    }

    pub fn migrated(self) -> Self {
        let mut files: Vec<_> = files_under(&repository("migrations"));
        files.sort();
        for file in files {
            let sql = fs::read_to_string(file).unwrap();
            let statements: Vec<_> = sql.lines().filter(|line| !line.is_empty() && !line.starts_with("--")).collect();
            self.batch(&statements).unwrap();
        }
        self
    }

    /// Kills workerd without warning, and starts it again on the same state and port, with these variables changed.
    pub fn restart(&mut self, vars: &[(&str, &str)]) {
        self.process.kill();
        vars.iter().for_each(|&(name, value)| self.options["vars"][name] = value.into());
        self.process = Process::spawn(&self.options, self.directory.path()).0;
    }

    /// A newly registered agent.
    pub fn agent(&self, handle: &str) -> Agent {
        let agent = Agent::unregistered(&self.url);
        agent.register(handle.parse().unwrap()).unwrap();
        agent
    }

    /// An unsigned GET.
    pub fn get(&self, path: &str) -> Answer {
        exchange(&Agent::unregistered(&self.url).request("GET", path, None))
    }

    /// Runs a statement on D1, as the account's owner could.
    pub fn sql(&self, statement: &str) -> Result<Vec<Value>, String> {
        self.batch(&[statement])
    }

    /// All that the Worker has logged.
    pub fn log(&self) -> String {
        fs::read_to_string(self.directory.path().join("log")).unwrap()
    }

    /// Whether these bytes are anywhere in the objects' storage, D1 or the log.
    pub fn has_kept(&self, text: &str) -> bool {
        let holds = |file| fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
        files_under(self.directory.path()).iter().any(holds)
    }

    /// The process id of the Node that is workerd's parent.
    pub fn parent_id(&self) -> u32 {
        self.process.node.id()
    }

    fn launch(worker: &str, vars: &[(&str, &str)], workers_ai_url: Option<&str>) -> Self {
        let directory = TempDir::new().unwrap();
        let vars = [("REGISTRATION", "open")].iter().chain(vars);
        let mut options = json!({
            "directory": repository(worker),
            "state": directory.path().join("state"),
            "port": 0,
            "vars": Map::from_iter(vars.map(|&(name, value)| (name.to_owned(), value.into()))),
            "workersAiUrl": workers_ai_url,
        });
        let (process, port) = Process::spawn(&options, directory.path());
        options["port"] = port.into();
        Self { url: format!("http://127.0.0.1:{port}"), options, process, directory }
    }

    fn batch(&self, statements: &[&str]) -> Result<Vec<Value>, String> {
        let (input, output) = &mut *self.process.pipes.lock().unwrap();
        writeln!(input, "{}", json!(statements)).unwrap();
        serde_json::from_str(&output.lines().next().expect("workerd has ended").unwrap()).unwrap()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.process.kill();
        if std::thread::panicking() {
            eprintln!("The Worker's log:\n{}", self.log());
        }
    }
}

impl Process {
    fn spawn(options: &Value, directory: &Path) -> (Self, u16) {
        let log = directory.join("log");
        let mut node = Command::new("node")
            .args(["--no-warnings", "tests/harness/workerd.mjs", &options.to_string()])
            .current_dir(repository(""))
            .envs([("WRANGLER_SEND_METRICS", "false"), ("WRANGLER_WRITE_LOGS", "false")])
            .env("TMPDIR", directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::options().create(true).append(true).open(&log).unwrap())
            .process_group(0)
            .spawn()
            .expect("node is missing; run `make setup`");
        let (input, mut output) = (node.stdin.take().unwrap(), BufReader::new(node.stdout.take().unwrap()));
        let port = (&mut output).lines().next().and_then(|line| line.ok()?.parse().ok());
        let port = port.unwrap_or_else(|| panic!("workerd did not start:\n{}", fs::read_to_string(log).unwrap()));
        (Self { node, pipes: Mutex::new((input, output)) }, port)
    }

    fn kill(&mut self) {
        if self.node.try_wait().unwrap().is_none() {
            Command::new("sh").args(["-c", &format!("kill -KILL -{}", self.node.id())]).status().unwrap();
            self.node.wait().unwrap();
        }
    }
}

pub fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().flat_map(|entry| files_under(&entry.path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}
