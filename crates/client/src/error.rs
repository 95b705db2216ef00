use std::{io, path::PathBuf};

use lazaretto_protocol::{Code, Problem};
use url::Url;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// By the relay, or by the client's own scan before anything was sent.
    #[error(transparent)]
    Refused(#[from] Box<Problem>),
    #[error("cannot reach the relay at {relay}: {cause}; check that it is running")]
    Unreachable { relay: Box<Url>, cause: Box<ureq::Error> },
    #[error("the server answered {status} with something that a Lazaretto relay would not send; check the relay's URL")]
    NotARelay { status: u16 },
    #[error("a relay's URL is https://HOST, or http:// on this machine, with no login, path or query")]
    BadRelayUrl,
    #[error("there is no agent in {}; make one with `lazaretto init HANDLE`", .0.display())]
    NoProfile(PathBuf),
    #[error("{} already holds an agent; use --profile NAME to keep another beside it", .0.display())]
    ProfileExists(PathBuf),
    #[error("this system has no directory for application data; set LAZARETTO_HOME")]
    NoHome,
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("the system gave no random bytes: {0}")]
    Random(#[from] getrandom::Error),
}

impl Error {
    pub fn code(&self) -> Option<Code> {
        if let Self::Refused(problem) = self { Some(problem.code) } else { None }
    }

    /// Whether the request may not have arrived, or may work next time.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::NotARelay { status: 500.. })
            || self.code() == Some(Code::Unavailable)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Refused(Box::new(problem))
    }
}
