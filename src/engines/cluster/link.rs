//! A socket that never fails, as far as timely can tell.
//!
//! Timely panics on any error from a socket. So a link reports the error on the side, and shows
//! timely a peer that said goodbye. It hands on only whole messages, so that none is cut short.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;

use timely::communication::allocator::zero_copy::stream::Stream;

/// Timely's header is six big-endian words, of which the fifth is the length of the body. With no
/// body, it is the goodbye.
const HEADER: usize = 48;
const LENGTH_WORD: usize = 4;

#[derive(Clone)]
pub(super) struct Link {
    socket: Arc<TcpStream>,
    on_loss: Arc<dyn Fn(&io::Error) + Send + Sync>,
    message: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Link {
    pub fn new(socket: TcpStream, on_loss: impl Fn(&io::Error) + Send + Sync + 'static) -> Self {
        Self {
            socket: Arc::new(socket),
            on_loss: Arc::new(on_loss),
            message: Cursor::default(),
            has_ended: false,
        }
    }

    fn receive(&self, message: &mut Vec<u8>) -> io::Result<()> {
        let mut header = [0; HEADER];
        (&*self.socket).read_exact(&mut header)?;
        let length = u64::from_be_bytes(header.as_chunks().0[LENGTH_WORD]);
        message.extend(header);
        if (&*self.socket).take(length).read_to_end(message)? as u64 != length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_used_up = self.message.position() == self.message.get_ref().len() as u64;
        if is_used_up && !self.has_ended {
            let mut message = std::mem::take(&mut self.message).into_inner();
            message.clear();
            if let Err(cause) = self.receive(&mut message) {
                (self.on_loss)(&cause);
                // This also frees a writer that waits on a frozen peer.
                let _ = self.socket.shutdown(Shutdown::Both);
                message = vec![0; HEADER];
            }
            self.has_ended = message.len() == HEADER;
            self.message = Cursor::new(message);
        }
        self.message.read(buffer)
    }
}

impl Write for Link {
    /// Whatever makes a write fail will make a read fail too, after the peer's last words.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (&*self.socket).write_all(bytes).is_err() {
            let _ = self.socket.shutdown(Shutdown::Write);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let _ = self.socket.shutdown(how);
        Ok(())
    }
}
