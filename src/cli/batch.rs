//! What the commands that take files share: the walk over their instances, under the limits and
//! the guard, and the exit code.

use std::cell::{LazyCell, OnceCell};
use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_128;

use super::arguments::{HEURISTICS, Inputs, Limits};
use super::exit::{Exit, Failure, Scope, contain_panic};
use super::guard::{Activity, Guard};
use super::inputs::{self, Input, Sources};
use super::output::{Heading, Printer, messages};
use super::processes::{ClusterFlags, Team};
use super::records::DrawingLimit;
use super::registry::{DynConfig, DynPuzzle, Registry};
use crate::config::{Instance, Text, spelling};
use crate::run::{self, HeuristicChoice, lock};
use crate::search::Search;

/// What a search takes that no allocator sees: its code, its stacks, and gaps in the heap.
const UNCOUNTED_BYTES: u64 = 3 << 20;

/// A reader may split a whole file before it gives an instance, and gets time for that at this rate.
const BYTES_READ_A_SECOND: f64 = (4 << 20) as f64;

/// One run of the program.
pub struct Invocation<'a> {
    pub registry: &'a Registry,
    pub version: &'static str,
    /// Those after the program's own path.
    pub arguments: &'a [OsString],
    pub command_names: Vec<String>,
    pub guard: Guard,
}

/// One instance, built and ready for a command.
pub struct Job<'a> {
    pub heading: Heading,
    pub puzzle: &'a dyn DynPuzzle,
    /// The limits, less the time and the memory that loading took.
    pub search: Search,
    guard: &'a Guard,
    pub drawing: Rc<DrawingLimit>,
    /// Its file's position on the command line, from 1, if there are other instances to tell it from.
    pub file_number: Option<usize>,
    #[cfg(feature = "cluster")]
    pub team: &'a Team,
    /// A hash of all that its file says, and of the moves played first.
    input_hash: &'a dyn Fn() -> u128,
}

impl Job<'_> {
    /// Runs `work`, which keeps to the limits of `search` and has a result when it reaches one.
    pub fn run<T>(&self, search: &Search, work: impl FnOnce(&Search) -> T) -> T {
        self.guard.searching(search.limits.time, || work(search))
    }

    /// Bytes that differ whenever the instance does. Work folders store them.
    pub fn identity(&self) -> Vec<u8> {
        let Heading {
            puzzle, instance, ..
        } = self.heading;
        format!("{puzzle} {:032x} {instance}", (self.input_hash)()).into_bytes()
    }

    /// Looks up a heuristic that was asked for by name.
    pub fn heuristic(&self, choice: HeuristicChoice) -> Result<HeuristicChoice, Failure> {
        let HeuristicChoice::Named(typed) = choice else {
            return Ok(choice);
        };
        let own = self.puzzle.heuristics();
        spelling::find(typed, &own)
            .map(HeuristicChoice::Named)
            .ok_or_else(|| {
                let all = [&HEURISTICS.map(|(name, _)| name), &own[..]].concat();
                let (puzzle, typed) = (self.heading.puzzle, spelling::quoted(typed));
                Failure::usage(
                    format!("`{puzzle}` has no heuristic {typed}"),
                    format!("choose from `{}`", all.join("`, `")),
                )
            })
    }
}

/// A file that has been read and found sound.
struct File<'a> {
    input: &'a Input<'a>,
    number: Option<usize>,
    /// How many instances it holds.
    held: usize,
    /// Whether no file follows it.
    is_last: bool,
    hash: &'a dyn Fn() -> u128,
}

type Work<'a> = dyn FnMut(&Job<'_>, &mut Printer) -> Result<Exit, Failure> + 'a;

/// Something to do after the last instance, such as printing a summary or writing a page.
type Conclusion = Box<dyn FnOnce(&mut Printer) -> Result<(), Failure> + Send>;

pub struct Batch<'a> {
    registry: &'a Registry,
    inputs: &'a Inputs,
    pub sources: Sources,
    team: Team,
    is_clustered: bool,
    memory_limit: Option<u64>,
    /// What the process held before its first search, beyond its heap.
    overhead: OnceCell<u64>,
    search: Search,
    guard: Guard,
    printer: Printer,
    conclusions: Arc<Mutex<Vec<Conclusion>>>,
    exit: Exit,
}

impl<'a> Batch<'a> {
    /// `bound` is what the progress line calls the search's lower bound.
    pub fn new(
        invocation: &'a Invocation<'_>,
        inputs: &'a Inputs,
        limits: &Limits,
        bound: &'static str,
    ) -> Result<Self, Failure> {
        let Invocation {
            registry, guard, ..
        } = invocation;
        if let Some(name) = &inputs.puzzle {
            registry.puzzle(Some(name))?;
        }
        let piped = inputs
            .files
            .iter()
            .filter(|it| inputs::is_standard_input(it));
        if piped.count() > 1 {
            return Err(Failure::usage(
                "standard input can be read only once",
                "give `-` once",
            ));
        }
        let batch = Self {
            registry,
            inputs,
            sources: Sources::new(guard, &invocation.command_names),
            team: Team::default(),
            is_clustered: false,
            memory_limit: limits.memory_limit,
            overhead: OnceCell::new(),
            search: messages::with_progress(search_within(limits), bound)
                .cancel_with(&guard.cancel)
                .on_note(messages::note),
            guard: guard.clone(),
            printer: Printer::new(inputs.format, guard),
            conclusions: Arc::default(),
            exit: Exit::Success,
        };
        guard.limit_memory(limits.memory_limit);
        let take_over = batch.printer.spare();
        let conclusions = Arc::clone(&batch.conclusions);
        guard.rescue_with(Box::new(move |activity| {
            let mut printer = take_over(activity == Activity::Writing);
            for conclude in lock(&conclusions).drain(..) {
                conclude(&mut printer).unwrap_or_else(|failure| messages::error(&failure));
            }
        }));
        Ok(batch)
    }

    /// Starts or joins the cluster that `flags` describe, if they describe one.
    pub fn join(mut self, flags: &ClusterFlags, wants_cluster: bool) -> Result<Self, Failure> {
        self.team = Team::form(flags, wants_cluster, || {
            self.sources.share(&self.inputs.files)
        })?;
        self.is_clustered = wants_cluster;
        if let Some(shared) = self.team.inputs() {
            self.sources.receive(shared);
        }
        if !self.team.reports() {
            self.printer.silence();
        }
        self.memory_limit = self.memory_limit.or(self.team.memory());
        self.search.limits.threads = self.search.limits.threads.or(self.team.threads());
        Ok(self)
    }

    /// A place to gather finished results in. `conclude` gets them after the last instance, or when
    /// the guard ends the process, unless another process reports.
    pub fn gather<T: Default + Send + 'static>(
        &self,
        conclude: impl FnOnce(T, &mut Printer) -> Result<(), Failure> + Send + 'static,
    ) -> Arc<Mutex<T>> {
        let gathered = Arc::new(Mutex::new(T::default()));
        let shared = Arc::clone(&gathered);
        if self.team.reports() {
            lock(&self.conclusions).push(Box::new(move |printer| {
                let results = std::mem::take(&mut *lock(&shared));
                conclude(results, printer)
            }));
        }
        gathered
    }

    /// Has `work` print the record of each instance, and then concludes. A bad file or a failed
    /// instance is reported, and the rest go on.
    pub fn run(mut self, work: &mut Work<'_>) -> Exit {
        let mut definition = None;
        for (position, path) in (1..).zip(&self.inputs.files) {
            let goes_on = contain_panic(|| self.run_file(position, path, &mut definition, work))
                .unwrap_or_else(|failure| self.skip(&failure));
            if !goes_on {
                break;
            }
        }
        self.guard.begin(None, None);
        self.guard.be_patient();
        // The lock makes the guard wait for a file that is being written.
        let conclusions = Arc::clone(&self.conclusions);
        for conclude in lock(&conclusions).drain(..) {
            if let Err(failure) = conclude(&mut self.printer) {
                self.fail(&failure);
            }
        }
        self.exit
    }

    /// Returns whether to go on to the next file. A file that has sequels is not run by itself, but
    /// kept for them as the `definition`.
    fn run_file(
        &mut self,
        position: usize,
        path: &Path,
        definition: &mut Option<Input<'a>>,
        work: &mut Work<'_>,
    ) -> Result<bool, Failure> {
        let name = path.display().to_string();
        let is_sequel = self.registry.is_sequel(path);
        definition.take_if(|_| !is_sequel);
        self.printer.await_record();
        self.guard.begin(Some(name.clone()), None);
        let bytes = self.sources.next(path)?;

        let began = Instant::now();
        let next = self.inputs.files.get(position);
        let is_last = next.is_none();
        let splitting = Duration::from_secs_f64(bytes.len() as f64 / BYTES_READ_A_SECOND);
        let time = (self.search.limits.time).map(|time| time.saturating_add(splitting));
        let guard = self.guard.clone();
        let allow_reading = || {
            guard.begin(Some(name.clone()), time);
            if !is_last {
                guard.be_patient();
            }
        };
        allow_reading();
        let input = Input::decode(path, bytes, definition.as_ref(), self.inputs, self.registry)?;
        if !is_sequel && next.is_some_and(|next| self.registry.is_sequel(next)) {
            *definition = Some(input);
            return Ok(true);
        }
        let only = self.inputs.instance.map(usize::from);
        let held = input.count(only, &allow_reading)?;
        let after = self.inputs.after.as_deref().unwrap_or_default();
        let gist = || input.text.gist(input.entry.notation_fields);
        let hash = LazyCell::new(|| xxh3_128((gist() + after).as_bytes()));
        let file = File {
            input: &input,
            number: (self.inputs.files.len() > 1 || held > 1).then_some(position),
            held,
            is_last,
            hash: &|| *hash,
        };
        let share_of_loading = began.elapsed().div_f64(held.max(1) as f64);
        let mut began = Instant::now();
        for instance in input.instances().take(only.unwrap_or(held)) {
            let (number, instance) = instance?;
            if only.is_none_or(|only| only == number) {
                let run =
                    || self.run_instance(&file, number, instance, began - share_of_loading, work);
                match contain_panic(run) {
                    Ok(exit) => self.exit = self.exit.max(exit),
                    Err(failure) if self.skip(&failure) => {}
                    Err(_) => return Ok(false),
                }
                if self.guard.cancel.is_cancelled() {
                    if only.is_none() && held > 1 {
                        messages::note(&format!(
                            "{name}: interrupted at instance {number} of {held}"
                        ));
                    }
                    return Ok(false);
                }
            }
            allow_reading();
            began = Instant::now();
        }
        Ok(true)
    }

    /// The instance's time has been running since `began`.
    fn run_instance(
        &mut self,
        file: &File<'_>,
        number: usize,
        instance: Instance<DynConfig>,
        began: Instant,
        work: &mut Work<'_>,
    ) -> Result<Exit, Failure> {
        let heading = Heading {
            file: file.input.name.clone(),
            instance: number,
            title: instance.title.clone(),
            puzzle: file.input.entry.name(),
            assumed: instance.assumed(),
            is_one_of_many: file.held > 1,
        };
        let time = self.search.limits.time;
        self.printer.await_record();
        self.guard.begin(
            Some(heading.to_string()),
            time.map(|it| it.saturating_sub(began.elapsed())),
        );
        if !file.is_last || (number < file.held && self.inputs.instance.is_none()) {
            self.guard.be_patient();
        }
        let mut puzzle = file.input.build(instance).map_err(|mut failure| {
            if heading.is_one_of_many {
                failure.cause = format!("instance {number}: {}", failure.cause);
            }
            failure
        })?;
        if let Some(moves) = &self.inputs.after {
            let budget = self.next_search(began.elapsed()).budget();
            let played = Text::decode(moves.as_bytes())
                .map_err(Failure::from)
                .and_then(|moves| puzzle.play(moves.as_str(), &budget));
            played.map_err(|failure| failure.about("`--after`").about(&heading))?;
        }
        let search = self.next_search(began.elapsed());
        let job = Job {
            heading,
            puzzle: &*puzzle,
            drawing: Rc::new(DrawingLimit::new(search.limits.time, &self.guard.cancel)),
            search,
            guard: &self.guard,
            file_number: file.number,
            #[cfg(feature = "cluster")]
            team: &self.team,
            input_hash: file.hash,
        };
        let result = contain_panic(|| work(&job, &mut self.printer));
        let Job {
            heading, drawing, ..
        } = job;
        if drawing.was_reached.get() {
            messages::note("drawing the positions was cut short, but the moves are whole");
        }
        if let Some(panic) = drawing.panic.take() {
            self.fail(&panic.about(&heading));
        }
        result.map_err(|failure| failure.about(&heading))
    }

    /// The limits are for the whole run, while a search counts only what it adds.
    fn next_search(&self, loading: Duration) -> Search {
        let mut search = self.search.clone();
        search.limits.time = search.limits.time.map(|time| time.saturating_sub(loading));
        let Some(limit) = self.memory_limit else {
            return search;
        };
        // Asking once keeps what an earlier search left mapped from being charged twice.
        let overhead = self
            .overhead
            .get_or_init(|| run::resident_bytes().saturating_sub(run::heap_in_use()));
        let held = overhead + UNCOUNTED_BYTES + run::heap_in_use();
        search.memory_limit(limit.saturating_sub(held).max(limit / 4))
    }

    /// Reports what has no record, and returns whether to go on.
    fn skip(&mut self, failure: &Failure) -> bool {
        self.fail(failure);
        let is_local = failure.scope == Scope::Instance;
        if is_local && let Err(error) = self.printer.no_record() {
            return self.skip(&error.into());
        }
        // Each later instance would wait for the same lost peer.
        let has_lost_peer = self.is_clustered && failure.exit == Exit::Broken;
        is_local && !has_lost_peer && !self.guard.cancel.is_cancelled()
    }

    fn fail(&mut self, failure: &Failure) {
        messages::error(failure);
        if failure.scope != Scope::Instance {
            self.printer.silence();
        }
        self.exit = self.exit.max(failure.exit);
    }
}

fn search_within(limits: &Limits) -> Search {
    let mut search = Search::new().threads(limits.threads.map_or(0, usize::from));
    search.limits.time = limits.time_limit;
    search.limits.nodes = limits.node_limit;
    search.limits.depth = limits
        .depth_limit
        .map(|moves| usize::try_from(moves).unwrap_or(usize::MAX));
    search.tables.cache_dir = limits.cache_dir.clone();
    search.tables.memory = limits.table_memory;
    search.symmetry(limits.symmetry.unwrap_or_default())
}
