//! Sorted runs of keys: where they are kept, how they are written and read, and how any number of
//! them are merged in a fixed amount of memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::block::{Encoder, Frames, block_keys, decode};
use super::folder::{Draft, Folder, Summary, unreadable};
use super::job::Job;
use super::key::{Key, Width};
use crate::run::{Halt, Lease};

/// The size of a read or a write. A scratch run that is smaller never leaves memory.
const CHUNK: usize = 16 << 10;

/// Distinct keys in ascending order.
pub(super) enum SortedRun<'a> {
    Memory(Vec<Vec<u8>>, Lease<'a>),
    /// A file without a name, which the system removes however the process ends.
    Scratch(File, &'a Folder),
    Layer(PathBuf),
}

impl<'a> SortedRun<'a> {
    fn new(job: &Job<'a>) -> Self {
        Self::Memory(Vec::new(), job.budget.lease())
    }

    /// Adds encoded frames to a run that is being made.
    fn append(&mut self, job: &Job<'a>, bytes: &[u8]) -> Result<(), Halt> {
        if let (Self::Memory(chunks, lease), Some(folder)) = (&*self, job.folder)
            && lease.bytes() as usize + bytes.len() >= CHUNK
        {
            let earlier = chunks.concat();
            *self = Self::Scratch(folder.scratch()?, folder);
            self.append(job, &earlier)?;
        }
        match self {
            Self::Memory(chunks, lease) => {
                lease.resize(lease.bytes() + bytes.len() as u64)?;
                chunks.extend(bytes.chunks(CHUNK).map(<[u8]>::to_vec));
            }
            Self::Scratch(file, folder) => folder.write(file, bytes)?,
            Self::Layer(_) => unreachable!("a layer is finished"),
        }
        Ok(())
    }

    fn path(&self) -> &Path {
        match self {
            Self::Memory(..) => Path::new("a run in memory"),
            Self::Scratch(_, folder) => &folder.path,
            Self::Layer(path) => path,
        }
    }

    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match self {
            Self::Memory(chunks, _) => Box::new(Chunks(&[], chunks.iter())),
            Self::Scratch(file, _) => {
                let mut file = file;
                file.rewind()?;
                Box::new(BufReader::with_capacity(CHUNK, file))
            }
            Self::Layer(path) => Box::new(BufReader::with_capacity(CHUNK, File::open(path)?)),
        })
    }
}

/// What is left of the current chunk, and the chunks after it.
struct Chunks<'r>(&'r [u8], std::slice::Iter<'r, Vec<u8>>);

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.is_empty() {
            self.0 = self.1.next().map_or(&[], Vec::as_slice);
        }
        self.0.read(buffer)
    }
}

/// Turns ascending keys into a run, a chunk at a time.
pub(super) struct Writer<'a, K> {
    job: &'a Job<'a>,
    encoder: Encoder<K>,
    /// Takes the bytes, if the run is to be saved.
    draft: Option<Draft<'a>>,
    unsaved: SortedRun<'a>,
}

impl<'a, K: Key> Writer<'a, K> {
    pub fn new(job: &'a Job<'a>, draft: Option<Draft<'a>>) -> Self {
        Self {
            job,
            encoder: Encoder::new(job.width),
            draft,
            unsaved: SortedRun::new(job),
        }
    }

    pub fn write(&mut self, keys: &[K]) -> Result<(), Halt> {
        keys.iter().for_each(|key| self.encoder.push(key));
        if self.encoder.bytes.len() >= CHUNK {
            match &self.draft {
                Some(draft) => draft.write(&self.encoder.bytes)?,
                None => self.unsaved.append(self.job, &self.encoder.bytes)?,
            }
            self.encoder.bytes.clear();
        }
        Ok(())
    }

    /// Ends the run. One that is saved has its `summary` in one more frame.
    pub fn finish(mut self, summary: &Summary) -> Result<Arc<SortedRun<'a>>, Halt> {
        self.encoder.finish();
        let Some(draft) = self.draft else {
            self.unsaved.append(self.job, &self.encoder.bytes)?;
            return Ok(Arc::new(self.unsaved));
        };
        self.encoder.frame(&summary.to_bytes(draft.label));
        draft.write(&self.encoder.bytes)?;
        Ok(Arc::new(SortedRun::Layer(draft.commit()?)))
    }
}

/// Goes once through a run, a block at a time. Every long loop reads, so this is also where the
/// limits are looked at.
pub(super) struct Reader<'r, K> {
    job: &'r Job<'r>,
    path: &'r Path,
    /// `None` once the run has ended.
    frames: Option<Frames<Box<dyn Read + Send + 'r>>>,
    keys: Vec<K>,
    taken: usize,
    _lease: Lease<'r>,
}

impl<'r, K: Key> Reader<'r, K> {
    /// The memory that one takes, with its part of a merge.
    fn footprint(width: Width) -> usize {
        CHUNK + block_keys(width) * (width.bytes + 2 * K::footprint(width))
    }

    pub fn new(job: &'r Job<'r>, run: &'r SortedRun<'_>) -> Result<Self, Halt> {
        let _lease = job.lease(Self::footprint(job.width))?;
        let source = run.open().map_err(|cause| unreadable(run.path(), &cause))?;
        Ok(Self {
            job,
            path: run.path(),
            frames: Some(Frames::new(source, job.width)),
            keys: Vec::new(),
            taken: 0,
            _lease,
        })
    }

    pub fn all(job: &'r Job<'r>, runs: &'r [Arc<SortedRun<'_>>]) -> Result<Vec<Self>, Halt> {
        runs.iter().map(|run| Self::new(job, run)).collect()
    }

    /// The next few keys, which are none only at the end. Whole blocks below `least` are skipped.
    pub fn peek(&mut self, least: Option<&K>) -> Result<&[K], Halt> {
        if self.keys[self.taken..].last() < least {
            self.taken = self.keys.len();
        }
        while self.taken == self.keys.len()
            && let Some(frames) = &mut self.frames
        {
            self.job.poll()?;
            self.keys.clear();
            self.taken = 0;
            match frames.read().map_err(|it| unreadable(self.path, &it))? {
                [] => self.frames = None,
                block => decode(block, self.job.width, least, &mut self.keys),
            }
        }
        Ok(&self.keys[self.taken..])
    }

    /// Takes what [`peek`](Self::peek) would show.
    pub fn next_block(&mut self) -> Result<&[K], Halt> {
        self.peek(None)?;
        let first = std::mem::replace(&mut self.taken, self.keys.len());
        Ok(&self.keys[first..])
    }

    /// Drops from ascending `keys` those that the run has. Later calls must bring greater keys.
    pub fn remove_from(&mut self, keys: &mut Vec<K>) -> Result<(), Halt> {
        let (mut kept, mut at) = (0, 0);
        while at < keys.len() {
            let known = self.peek(Some(&keys[at]))?;
            if known.is_empty() {
                break;
            }
            let mut passed = 0;
            let keys = &mut keys[..];
            // No branch depends on the keys, as none could be predicted.
            while at < keys.len() && passed < known.len() {
                let key = keys[at].clone();
                let (below, above) = (key < known[passed], key > known[passed]);
                keys[kept] = key;
                kept += usize::from(below);
                at += usize::from(!above);
                passed += usize::from(!below);
            }
            self.taken += passed;
        }
        keys.drain(kept..at);
        Ok(())
    }

    /// Adds to `found` the keys from `least` on that have its hash. Later calls must bring greater
    /// hashes.
    pub fn take_same_hash(&mut self, least: &K, found: &mut Vec<K>) -> Result<(), Halt> {
        loop {
            let known = self.peek(Some(least))?;
            let start = known.partition_point(|key| key < least);
            let alike = known[start..].iter();
            let end = start + alike.take_while(|key| key.hash() == least.hash()).count();
            found.extend_from_slice(&known[start..end]);
            let may_go_on = end > 0 && end == known.len();
            self.taken += end;
            if !may_go_on {
                return Ok(());
            }
        }
    }
}

/// Runs that wait to be merged. Whenever there are too many of one generation they are merged
/// into one of the next, so few are ever open and each key is copied only a few times.
pub(super) struct RunSet<'a, K> {
    job: &'a Job<'a>,
    pub runs: Vec<Arc<SortedRun<'a>>>,
    /// Each digit of it, in base `fan_in`, counts the runs of one generation.
    pushed: usize,
    fan_in: usize,
    keys: PhantomData<K>,
}

impl<'a, K: Key> RunSet<'a, K> {
    /// Merges `widest` runs at a time, or fewer if memory is short.
    pub fn new(job: &'a Job<'a>, widest: u64) -> Self {
        // Two sets of four generations then take a quarter of the memory.
        let readers = job.budget.spare_bytes() / Reader::<K>::footprint(job.width) as u64;
        Self {
            job,
            runs: Vec::new(),
            pushed: 0,
            fan_in: (readers / 32).clamp(2, widest) as usize,
            keys: PhantomData,
        }
    }

    /// Adds a run that is already encoded.
    pub fn push_bytes(&mut self, bytes: Vec<u8>) -> Result<(), Halt> {
        let mut run = SortedRun::new(self.job);
        run.append(self.job, &bytes)?;
        drop(bytes);
        self.push(Arc::new(run))
    }

    pub fn push(&mut self, run: Arc<SortedRun<'a>>) -> Result<(), Halt> {
        self.runs.push(run);
        self.pushed += 1;
        let mut digits = self.pushed;
        while digits.is_multiple_of(self.fan_in) {
            let older = self.runs.len().saturating_sub(self.fan_in);
            let youngest = self.runs.split_off(older);
            let mut writer = Writer::<K>::new(self.job, None);
            merge(self.job, &youngest, &mut |keys| writer.write(keys))?;
            self.runs.push(writer.finish(&Summary::default())?);
            digits /= self.fan_in;
        }
        Ok(())
    }
}

/// Hands the union of some runs to `take`, in ascending batches.
pub(super) fn merge<K: Key>(
    job: &Job<'_>,
    runs: &[Arc<SortedRun<'_>>],
    take: &mut dyn FnMut(&mut Vec<K>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let mut readers = Reader::<K>::all(job, runs)?;
    let (mut batch, mut ends) = (Vec::new(), Vec::new());
    loop {
        // Every key up to the end of the block that ends first is already in memory.
        for reader in &mut readers {
            ends.extend(reader.peek(None)?.last().cloned());
        }
        let Some(end) = ends.drain(..).min() else {
            return Ok(());
        };
        batch.clear();
        for reader in &mut readers {
            let keys = reader.peek(None)?;
            let count = keys.partition_point(|key| *key <= end);
            batch.extend_from_slice(&keys[..count]);
            reader.taken += count;
        }
        // The stable sort finds the sorted pieces, and only merges them.
        batch.sort();
        dedup(&mut batch);
        take(&mut batch)?;
    }
}

/// [`Vec::dedup`] without a branch, since duplicates are too common to predict.
pub(super) fn dedup<K: Key>(keys: &mut Vec<K>) {
    let Some(mut previous) = keys.first().cloned() else {
        return;
    };
    let mut last = 0;
    let all = &mut keys[..];
    for at in 1..all.len() {
        let key = all[at].clone();
        last += usize::from(key != previous);
        all[last] = key.clone();
        previous = key;
    }
    keys.truncate(last + 1);
}
