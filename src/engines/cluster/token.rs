//! The secret that the processes of a cluster share.
//!
//! Every user of a machine can reach its loopback ports, so no cluster goes without a secret. One
//! that is given no token takes it from a file that only this user can read.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::run::Error;

/// Whoever records a handshake can try guesses at the token for as long as they like.
pub(super) const SHORTEST_TOKEN: usize = 32;

/// It is empty if none was given.
#[derive(Clone, Default)]
pub(super) struct Token(pub Vec<u8>);

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.0.is_empty() { "None" } else { "Secret" })
    }
}

impl Token {
    /// The secret of the user who runs this process, which is made when it is first needed.
    pub fn of_user() -> Result<Self, Error> {
        let refuse = |cause| Error::invalid(format!("the cluster needs a token, since {cause}"));
        let folder = dirs::data_local_dir().map(|data| data.join("puzzle-search"));
        let folder = folder.ok_or_else(|| refuse("this user has no home folder".to_owned()))?;
        let path = folder.join("cluster-token");
        let unusable = |cause| refuse(format!("{} cannot be used: {cause}", path.display()));
        Ok(Self(read_or_make(&folder, &path).map_err(unusable)?))
    }
}

/// The processes may race to make the file, and the first wins.
fn read_or_make(folder: &Path, path: &Path) -> io::Result<Vec<u8>> {
    let mut secret = vec![0; SHORTEST_TOKEN];
    getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
    fs::create_dir_all(folder)?;
    // Only its owner can read a temporary file.
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&secret)?;
    draft.as_file().sync_all()?;
    let draft = match draft.persist_noclobber(path) {
        Ok(_) => return Ok(secret),
        Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => refused.file,
        Err(refused) => return Err(refused.error),
    };
    let mut file = File::open(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let (found, own) = (file.metadata()?, draft.as_file().metadata()?);
        if found.uid() != own.uid() || found.mode() & 0o077 != 0 {
            return Err(io::Error::other("it is open to other users; delete it"));
        }
    }
    drop(draft);
    let damaged = |_| io::Error::other("it is damaged; delete it");
    file.read_exact(&mut secret).map_err(damaged)?;
    Ok(secret)
}
