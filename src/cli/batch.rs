//! What the commands that take files share: the walk over their instances, the limits, Ctrl-C and
//! the exit code.

use std::cell::OnceCell;
use std::path::Path;

use super::arguments::{Inputs, Limits};
use super::exit::{Exit, Failure, Scope};
use super::inputs::Input;
use super::interrupt;
use super::output::{Heading, Output, Record, messages, progress};
use super::panics;
use super::processes::{ClusterFlags, Team};
use super::registry::Registry;
use super::sources::{self, Sources};
use super::subject::Subject;
use crate::run::{self, Cancel};
use crate::search::Search;

/// What a search takes that no allocator sees: its code, its stacks, and gaps in the heap.
const UNCOUNTED_BYTES: u64 = 3 << 20;

/// One instance, built and ready for a command.
pub struct Job<'a> {
    pub heading: Heading,
    pub subject: &'a dyn Subject,
    /// The limits, with the memory that the process has left.
    pub search: Search,
    /// Its file's position on the command line, from 1, if there are other instances to tell it from.
    pub file_number: Option<usize>,
    #[cfg(feature = "cluster")]
    pub team: &'a Team,
    input: &'a Input<'a>,
    gist: &'a OnceCell<u128>,
}

impl Job<'_> {
    /// Bytes that differ whenever the instance does. Work folders store them.
    pub fn identity(&self) -> Vec<u8> {
        let gist = self
            .gist
            .get_or_init(|| xxhash_rust::xxh3::xxh3_128(self.input.text.gist().as_bytes()));
        format!(
            "{} {gist:032x} {}",
            self.heading.puzzle, self.heading.instance
        )
        .into_bytes()
    }
}

pub struct Batch<'a> {
    registry: &'a Registry,
    inputs: &'a Inputs,
    sources: Sources,
    team: Team,
    is_clustered: bool,
    memory_limit: Option<u64>,
    /// What the process held before its first search, beyond its heap.
    overhead: OnceCell<u64>,
    search: Search,
    cancel: Cancel,
    output: Output,
    exit: Exit,
}

impl<'a> Batch<'a> {
    /// `bound` is what the progress line calls the search's lower bound.
    pub fn new(
        registry: &'a Registry,
        inputs: &'a Inputs,
        limits: &Limits,
        bound: &'static str,
    ) -> Result<Self, Failure> {
        if let Some(name) = &inputs.puzzle {
            registry.puzzle(Some(name))?;
        }
        if inputs
            .files
            .iter()
            .filter(|file| sources::is_standard_input(file))
            .count()
            > 1
        {
            return Err(Failure::usage(
                "standard input can be read only once",
                "give `-` once",
            ));
        }
        let cancel = interrupt::install();
        Ok(Self {
            registry,
            inputs,
            sources: Sources::default(),
            team: Team::default(),
            is_clustered: false,
            memory_limit: limits.memory_limit,
            overhead: OnceCell::new(),
            search: progress::watch(search_within(limits), bound)
                .cancel_with(&cancel)
                .on_note(messages::note),
            cancel,
            output: Output::new(inputs.format),
            exit: Exit::Success,
        })
    }

    /// Starts or joins the cluster that `flags` describe, if they describe one.
    pub fn join(mut self, flags: &ClusterFlags, wants_cluster: bool) -> Result<Self, Failure> {
        self.team = Team::form(flags, wants_cluster, || {
            self.sources.share(&self.inputs.files)
        })?;
        self.is_clustered = wants_cluster;
        if let Some(shared) = self.team.inputs() {
            self.sources = Sources::shared(shared);
        }
        if !self.team.reports() {
            self.output = Output::silent();
        }
        self.memory_limit = self.memory_limit.or(self.team.memory());
        self.search.limits.threads = self.search.limits.threads.or(self.team.threads());
        Ok(self)
    }

    /// Prints the record that `work` gives for each instance, and then passes it to `keep`. A bad
    /// file or a failed instance is reported, and the rest go on.
    pub fn run<R: Record>(
        &mut self,
        mut work: impl FnMut(&Job<'_>, &mut Output) -> Result<R, Failure>,
        mut keep: impl FnMut(&Job<'_>, R),
    ) {
        self.for_each(&mut |job, output| {
            let record = work(job, output)?;
            let exit = record.exit();
            let printed = output.record(&job.heading, &record);
            keep(job, record);
            Ok(printed.map(|()| exit)?)
        });
    }

    /// The exit code, once `last_words` are printed.
    pub fn finish(mut self, last_words: impl FnOnce(&mut Output) -> Result<(), Failure>) -> Exit {
        if self.team.reports()
            && let Err(failure) = last_words(&mut self.output)
        {
            self.fail(&failure);
        }
        if self.cancel.is_cancelled() {
            Exit::Interrupted
        } else {
            self.exit
        }
    }

    fn for_each(&mut self, work: &mut Work<'_>) {
        for (position, path) in (1..).zip(&self.inputs.files) {
            let goes_on = panics::contain(|| self.run_file(position, path, work))
                .unwrap_or_else(|failure| self.skip(&failure));
            if !goes_on {
                break;
            }
        }
    }

    /// Returns whether to go on to the next file.
    fn run_file(
        &mut self,
        position: usize,
        path: &Path,
        work: &mut Work<'_>,
    ) -> Result<bool, Failure> {
        let input = Input::decode(path, &self.sources.next(path)?, self.inputs, self.registry)?;
        let (instances, held) = input.instances(self.inputs)?;
        let is_alone = self.inputs.files.len() == 1 && held == 1;
        let gist = OnceCell::new();
        for (number, instance) in instances {
            let heading = Heading {
                file: input.name.clone(),
                instance: number,
                title: instance.title.clone(),
                puzzle: input.entry.name(),
                is_one_of_many: held > 1,
            };
            let subject = input.build(instance)?;
            let job = Job {
                heading,
                subject: &*subject,
                search: self.next_search(),
                file_number: (!is_alone).then_some(position),
                #[cfg(feature = "cluster")]
                team: &self.team,
                input: &input,
                gist: &gist,
            };
            match panics::contain(|| work(&job, &mut self.output)) {
                Ok(exit) => self.exit = self.exit.max(exit),
                Err(failure) => {
                    if !self.skip(&failure.about(&job.heading)) {
                        return Ok(false);
                    }
                }
            }
            if self.cancel.is_cancelled() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `--memory-limit` is for the whole process, while a search counts only what it adds.
    fn next_search(&self) -> Search {
        let Some(limit) = self.memory_limit else {
            return self.search.clone();
        };
        // Asking once keeps what an earlier search left mapped from being charged twice.
        let overhead = self
            .overhead
            .get_or_init(|| run::resident_bytes().saturating_sub(run::heap_in_use()));
        let held = overhead + UNCOUNTED_BYTES + run::heap_in_use();
        self.search
            .clone()
            .memory_limit(limit - held.min(limit / 2))
    }

    /// Reports what has no record, and returns whether to go on.
    fn skip(&mut self, failure: &Failure) -> bool {
        self.fail(failure);
        let is_local = failure.scope == Scope::Instance;
        if is_local && let Err(error) = self.output.no_record() {
            return self.skip(&error.into());
        }
        // Each later instance would wait for the same lost peer.
        let has_lost_peer = self.is_clustered && failure.exit == Exit::Broken;
        is_local && !has_lost_peer && !self.cancel.is_cancelled()
    }

    fn fail(&mut self, failure: &Failure) {
        messages::error(failure);
        self.exit = self.exit.max(failure.exit);
    }
}

type Work<'a> = dyn FnMut(&Job<'_>, &mut Output) -> Result<Exit, Failure> + 'a;

fn search_within(limits: &Limits) -> Search {
    let mut search = Search::new().threads(limits.threads.map_or(0, usize::from));
    search.limits.time = limits.time_limit;
    search.limits.nodes = limits.node_limit;
    if let Some(folder) = &limits.cache_dir {
        search = search.cache_dir(folder);
    }
    match limits.table_memory {
        Some(bytes) => search.table_memory(bytes),
        None => search,
    }
}
