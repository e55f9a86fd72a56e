//! An encrypted connection between two processes that know the same token.
//!
//! The handshake is Noise's `NNpsk0`, with a hash of the token as the pre-shared key. The caller
//! goes first, so a stranger who connects learns nothing. After it, each frame is two Noise
//! messages: a length, and then that many bytes. A length in the clear could be raised on the way,
//! and its reader would wait for long before it noticed.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use snow::params::NoiseParams;
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::{Builder, HandshakeState, StatelessTransportState};

use crate::run::Error;

const GREETING: &[u8; 16] = b"puzzle-search/2\n";
const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const TAG_BYTES: usize = 16;
/// A public key and a tag.
const HANDSHAKE_BYTES: usize = 32 + TAG_BYTES;
pub(super) const LONGEST_FRAME: usize = u16::MAX as usize - TAG_BYTES;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Caller,
    Callee,
}

/// One thread may send on it while another receives.
pub(super) struct Channel {
    socket: TcpStream,
    keys: StatelessTransportState,
    /// Messages are numbered, so that none can be dropped, repeated or moved.
    sent: AtomicU64,
    received: AtomicU64,
}

impl Channel {
    /// A wrong token is [`ErrorKind::PermissionDenied`] on both sides.
    ///
    /// A caller's handshake can be replayed, so only its first frame proves that it has the token.
    pub fn open(mut socket: TcpStream, side: Side, token: &Token) -> io::Result<Self> {
        socket.write_all(GREETING)?;
        let mut greeting = [0; GREETING.len()];
        socket.read_exact(&mut greeting)?;
        if greeting != *GREETING {
            let fault = "it is not a process of a cluster, or runs another version";
            return Err(io::Error::other(fault));
        }
        let mut handshake = begin_handshake(side, token).map_err(noise_error)?;
        while !handshake.is_handshake_finished() {
            let mut message = [0; HANDSHAKE_BYTES];
            if handshake.is_my_turn() {
                let written = handshake.write_message(&[], &mut message);
                written.map_err(noise_error)?;
                socket.write_all(&message)?;
                continue;
            }
            socket.read_exact(&mut message)?;
            if handshake.read_message(&message, &mut []).is_err() {
                // An answer that proves nothing tells a caller why it is dropped.
                if side == Side::Callee {
                    let _ = socket.write_all(&[0; HANDSHAKE_BYTES]);
                }
                let fault = "it has another token";
                return Err(io::Error::new(ErrorKind::PermissionDenied, fault));
            }
        }
        let keys = handshake.into_stateless_transport_mode();
        Ok(Self {
            socket,
            keys: keys.map_err(noise_error)?,
            sent: AtomicU64::new(0),
            received: AtomicU64::new(0),
        })
    }

    /// Sends at most [`LONGEST_FRAME`] bytes.
    pub fn send(&self, frame: &[u8]) -> io::Result<()> {
        let length = (frame.len() as u16).to_le_bytes();
        // One write makes one packet of a small frame.
        let mut sealed = vec![0; length.len() + frame.len() + 2 * TAG_BYTES];
        let mut end = 0;
        for message in [&length, frame] {
            let number = self.sent.fetch_add(1, Relaxed);
            let written = self.keys.write_message(number, message, &mut sealed[end..]);
            end += written.map_err(noise_error)?;
        }
        (&self.socket).write_all(&sealed)
    }

    pub fn receive(&self) -> io::Result<Vec<u8>> {
        let length = self.receive_message(2)?;
        self.receive_message(u16::from_le_bytes([length[0], length[1]]).into())
    }

    fn receive_message(&self, length: usize) -> io::Result<Vec<u8>> {
        let mut sealed = vec![0; length + TAG_BYTES];
        (&self.socket).read_exact(&mut sealed)?;
        let number = self.received.fetch_add(1, Relaxed);
        let mut message = vec![0; length];
        match self.keys.read_message(number, &sealed, &mut message) {
            Ok(_) => Ok(message),
            Err(_) => Err(io::Error::other("what it sent was altered on the way")),
        }
    }

    pub fn close(&self, how: Shutdown) {
        let _ = self.socket.shutdown(how);
    }
}

fn begin_handshake(side: Side, token: &Token) -> Result<HandshakeState, snow::Error> {
    let protocol: NoiseParams = PROTOCOL.parse()?;
    let mut hash = DefaultResolver
        .resolve_hash(&protocol.hash)
        .ok_or(snow::Error::Input)?;
    let mut key = [0; 32];
    hash.input(&token.0);
    hash.result(&mut key);
    let builder = Builder::new(protocol).prologue(GREETING)?.psk(0, &key)?;
    match side {
        Side::Caller => builder.build_initiator(),
        Side::Callee => builder.build_responder(),
    }
}

fn noise_error(cause: snow::Error) -> io::Error {
    io::Error::other(format!("encryption failed: {cause}"))
}

/// Whoever records a handshake can try guesses at the token for as long as they like.
pub(super) const SHORTEST_TOKEN: usize = 32;

/// The secret that the processes share, or empty if none was given. Every user of a machine can
/// reach its loopback ports, so the secret then comes from a file that only this user can read.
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
