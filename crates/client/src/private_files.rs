//! A directory that only its owner can enter, with files that only its owner can read.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::Error;

pub(crate) struct PrivateDirectory(pub PathBuf);

impl PrivateDirectory {
    /// `None` if there is no such file.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let path = self.0.join(name);
        let read = || {
            check_private(&self.0)?;
            check_private(&path)?;
            // serde's own message could quote the key.
            let damaged = |error: serde_json::Error| {
                io::Error::other(format!("damaged at line {}; restore it from a backup", error.line()))
            };
            serde_json::from_slice(&fs::read(&path)?).map_err(damaged)
        };
        match read() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).map_err(|cause| Error::File { path, cause }),
        }
    }

    /// The file appears whole or not at all, and never in place of another file or a link.
    pub fn create(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        self.change(name, |path| {
            let mut builder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&self.0)?;
            check_private(&self.0)?;
            // A temporary file is made with mode 0600.
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{}", serde_json::to_string(value)?)?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path).map(drop).map_err(|error| error.error)
        })
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<(), Error> {
        self.change(to, |to| fs::rename(self.0.join(from), to))
    }

    /// Also puts the directory on disk, so that a key that a relay knows cannot be lost to a power cut.
    fn change(&self, name: &str, change: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Error> {
        let path = self.0.join(name);
        let sync = |()| if cfg!(unix) { fs::File::open(&self.0)?.sync_all() } else { Ok(()) };
        change(&path).and_then(sync).map_err(|cause| Error::File { path, cause })
    }
}

fn check_private(path: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_symlink() {
        return Err(io::Error::other(format!(
            "{} is a symbolic link, which could lead anywhere; remove it",
            path.display()
        )));
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0 {
        return Err(io::Error::other(format!("other users can open {0}; run `chmod go= {0}`", path.display())));
    }
    Ok(())
}
