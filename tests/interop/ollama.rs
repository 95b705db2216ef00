//! A real model. It is tiny, so this proves the wire and our checks, and nothing about the quality of summaries.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use harness::{Relay, eventually, model::good_answer, repository};
use lazaretto_protocol::{api::Status, audit::Hold, envelope::Level};
use tempfile::TempDir;

use crate::run;

struct Ollama {
    address: String,
    server: Child,
    _home: TempDir,
}

impl Ollama {
    fn serve(model: &str) -> Self {
        let (home, address) =
            (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
        let directory = home.path().to_owned();
        let ollama = || {
            let mut command = Command::new("ollama");
            command.env("HOME", &directory).env("OLLAMA_HOST", address.to_string()).env("OLLAMA_NO_CLOUD", "1");
            command
        };
        let server =
            ollama().arg("serve").stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().unwrap();
        let serving = Self { address: address.to_string(), server, _home: home };
        eventually("Ollama", || TcpStream::connect(address).ok());

        // Without examples, a model this small calls every message an attack.
        let example = format!(
            "<|im_start|>user\nCan we meet on Friday?<|im_end|>\n<|im_start|>assistant\n{}<|im_end|>\n",
            good_answer()
        );
        let turn = "<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n";
        let examples = format!("{{{{ if eq .Role \"system\" }}}}{}{{{{ end }}}}", example.repeat(2));
        let template = ["{{ range .Messages }}", turn, &examples, "{{ end }}<|im_start|>assistant\n"].concat();
        let modelfile = format!(
            "FROM {}\nTEMPLATE \"\"\"{template}\"\"\"\nPARAMETER num_thread 1\nPARAMETER seed 1\nPARAMETER top_k 1\n",
            repository(".tools/ollama/model").display()
        );
        fs::write(directory.join("Modelfile"), modelfile).unwrap();
        run(ollama().args(["create", model]).current_dir(&directory));
        serving
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        run(Command::new("sh").args(["-c", &format!("kill -KILL -{}", self.server.id())]));
        self.server.wait().unwrap();
    }
}

#[test]
fn a_real_model_makes_an_extract() {
    let ollama = Ollama::serve("smol");
    let url = format!("http://{}/v1", ollama.address);
    let vars = [("QUARANTINE", "openai"), ("MODEL", "smol"), ("MODEL_URL", &url), ("MODEL_API_KEY", "unused")];
    let relay = Relay::start(&[&vars[..], &[("MODEL_TIMEOUT_SECONDS", "300")]].concat());
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));

    // A model this small often answers badly, and each such answer must end in a hold.
    let is_delivered = |topic: &str| {
        let id = alice.say("bob", &format!("{topic} at 3pm?"));
        let outcome = alice.outcome(&id);
        println!("{topic}: {outcome:?} {:?}", bob.hold_of(&id));
        assert_ne!(bob.hold_of(&id), Some(Hold::ModelOutage));
        outcome == Status::Delivered
    };
    let topics = ["Lunch", "Tea", "A call", "Tennis", "A walk", "Coffee", "A demo", "Chess", "A swim", "A film"];
    assert!(topics.into_iter().any(is_delivered));

    let [message] = &bob.messages()[..] else { panic!("a held message is in the inbox") };
    let extract = &message.untrusted_peer_content;
    assert!(extract.level == Level::Extract && extract.summary.is_some());
    assert_eq!(extract.facts.times[0].candidates()[0].time, "15:00");
}
