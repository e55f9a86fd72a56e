//! States as serde's bytes, which take a small part of the room that a `Vec` or a `BTreeSet` does.

use std::fmt::{self, Debug};

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Says that states may be stored as bytes. [`offer::compact`](crate::offer::compact) makes one.
///
/// A state must come back from its bytes as it was, so no field may be skipped. Nor may its
/// `Deserialize` need the bytes to describe themselves, as `untagged` and `flatten` do.
pub struct Compact<S> {
    write: fn(&S, &mut [u8]) -> postcard::Result<usize>,
    matches: fn(&S, &[u8]) -> bool,
    read: fn(&[u8]) -> postcard::Result<S>,
    /// For a search that keeps a number with each state.
    pub(super) with_number: Option<fn() -> Numbered<S>>,
}

type Numbered<S> = Compact<(S, i64)>;

impl<S: Serialize + DeserializeOwned> Compact<S> {
    pub(super) fn new() -> Self {
        Self {
            with_number: Some(Compact::without_number),
            ..Self::without_number()
        }
    }

    fn without_number() -> Self {
        Self {
            write: |state, room| postcard::serialize_with_flavor(state, Fill { room, len: 0 }),
            matches: |state, bytes| postcard::serialize_with_flavor(state, Compare(bytes)).is_ok(),
            read: |bytes| postcard::from_bytes(bytes),
            with_number: None,
        }
    }
}

impl<S> Compact<S> {
    /// Adds the bytes of `state` to `bytes`. Those of one state never begin those of another.
    #[inline]
    pub(crate) fn write(&self, state: &S, bytes: &mut Vec<u8>) -> Result<(), String>
    where
        S: Debug,
    {
        let start = bytes.len();
        // A buffer that is used again has already grown to fit.
        let reused = if start == 0 { bytes.capacity() } else { 0 };
        let mut room = reused.clamp(32, 4096);
        loop {
            bytes.resize(start + room, 0);
            match (self.write)(state, &mut bytes[start..]) {
                Ok(len) => {
                    bytes.truncate(start + len);
                    return Ok(());
                }
                Err(MISFIT) => room *= 2,
                Err(error) => return Err(format!("{state:?} cannot be stored as bytes: {error}")),
            }
        }
    }

    /// Whether `bytes` are those of `state`.
    #[inline]
    pub(crate) fn matches(&self, state: &S, bytes: &[u8]) -> bool {
        (self.matches)(state, bytes)
    }

    /// The state whose bytes `bytes` begin with.
    #[inline]
    pub(crate) fn read(&self, bytes: &[u8]) -> Result<S, String> {
        (self.read)(bytes)
            .map_err(|error| format!("a compact state cannot be read back from its bytes: {error}"))
    }

    /// Fails unless `state` comes back from its bytes as it was. `Eq` may ignore a field that the
    /// rules do read, so the two must also look alike.
    pub(crate) fn test_round_trip(&self, state: &S) -> Result<(), String>
    where
        S: Eq + Debug,
    {
        let mut bytes = Vec::new();
        self.write(state, &mut bytes)?;
        let back = self.read(&bytes)?;
        // A hash set shows its items in any order.
        let letters = |state: &S| {
            let mut letters = format!("{state:?}").into_bytes();
            letters.sort_unstable();
            letters
        };
        match back == *state && letters(&back) == letters(state) {
            true => Ok(()),
            false => Err(format!(
                "the compact state {state:?} comes back from its bytes as {back:?}"
            )),
        }
    }
}

impl<S> Clone for Compact<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Compact<S> {}

impl<S> Debug for Compact<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Compact")
    }
}

const MISFIT: postcard::Error = postcard::Error::SerializeBufferFull;

/// Writes into a slice, whose length can stay in a register as that of a `Vec` cannot.
struct Fill<'a> {
    room: &'a mut [u8],
    len: usize,
}

/// postcard's own copies each run of bytes by a call, though most are one small number.
impl Flavor for Fill<'_> {
    type Output = usize;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        *self.room.get_mut(self.len).ok_or(MISFIT)? = byte;
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    fn finalize(self) -> postcard::Result<usize> {
        Ok(self.len)
    }
}

/// Holds the bytes that are still expected, and fails at the first that differs.
struct Compare<'a>(&'a [u8]);

impl Flavor for Compare<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        match self.0.split_off_first() {
            Some(&expected) if expected == byte => Ok(()),
            _ => Err(MISFIT),
        }
    }

    #[inline(always)]
    fn finalize(self) -> postcard::Result<()> {
        self.0.is_empty().then_some(()).ok_or(MISFIT)
    }
}
