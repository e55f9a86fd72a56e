//! What the commands that take files share: the walk over their instances, under the limits and
//! the guard, and the exit code.

use std::cell::{LazyCell, OnceCell};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_128;

use super::arguments::{EngineSettings, HEURISTICS, Inputs, Limits};
use super::engine_choice;
use super::exit::{Exit, Failure, contain_panic};
use super::guard::{Activity, Guard};
use super::inputs::{Input, Invocation, is_standard_input};
use super::output::{Heading, Printer, messages};
use super::processes::Team;
use super::records::path::DrawingLimit;
use super::registry::engines::ChosenEngine;
use super::registry::{DynConfig, DynPuzzle};
use crate::config::{Instance, Text, spelling};
use crate::run::{self, HeuristicChoice, lock};
use crate::search::Search;

/// What a search takes that no allocator sees: its code, its stacks, and gaps in the heap.
const UNCOUNTED_BYTES: u64 = 3 << 20;

/// A reader may split a whole file before it gives an instance, and gets time for that at this rate.
const BYTES_READ_A_SECOND: f64 = (4 << 20) as f64;

/// One instance, built and ready for a command.
pub struct Job<'a> {
    pub heading: &'a Heading,
    pub puzzle: &'a dyn DynPuzzle,
    /// The limits, less the time and the memory that loading took.
    pub search: Search,
    pub engines: Vec<ChosenEngine>,
    pub drawing: &'a Rc<DrawingLimit>,
    guard: &'a Guard,
}

impl Job<'_> {
    /// Runs `work`, which keeps to the limits of `search` and has a result when it reaches one.
    pub fn run<T>(&self, search: &Search, work: impl FnOnce(&Search) -> T) -> T {
        self.guard.searching(search.limits.time, || work(search))
    }

    /// Looks up a heuristic that was asked for by name.
    pub fn heuristic(&self, choice: HeuristicChoice) -> Result<HeuristicChoice, Failure> {
        let HeuristicChoice::Named(typed) = choice else {
            return Ok(choice);
        };
        let own = self.puzzle.heuristics();
        if let Some(name) = spelling::find(typed, &own) {
            return Ok(HeuristicChoice::Named(name));
        }
        let all = [&HEURISTICS.map(|(name, _)| name), &own[..]].concat();
        let (puzzle, typed) = (self.heading.puzzle, spelling::quoted(typed));
        Err(Failure::usage(
            format!("`{puzzle}` has no heuristic {typed}"),
            format!("choose from `{}`", all.join("`, `")),
        ))
    }
}

/// A file that has been read and found sound.
struct File<'a> {
    input: &'a Input<'a>,
    /// Its place on the command line, from 1.
    position: usize,
    /// How many instances it holds.
    held: usize,
    /// A hash of all that it says, and of the moves played first, with its settings and without
    /// them. Work folders store one of the two.
    hashes: &'a dyn Fn() -> [u128; 2],
}

type Work<'a> = dyn FnMut(&Job<'_>, &mut Printer) -> Result<Exit, Failure> + 'a;

/// Something to do after the last instance, such as printing a summary or writing a page.
type Conclusion = Box<dyn FnOnce(&mut Printer) -> Result<(), Failure> + Send>;

pub struct Batch<'a> {
    invocation: &'a Invocation<'a>,
    inputs: &'a Inputs,
    /// The files that were read early, to be shared with other processes.
    ready: VecDeque<Result<Vec<u8>, Failure>>,
    engines: Vec<ChosenEngine>,
    work_dir: Option<PathBuf>,
    team: Team,
    /// What the process held before its first search, beyond its heap.
    overhead: OnceCell<u64>,
    /// Its limits are those of the whole process.
    pub search: Search,
    printer: Printer,
    conclusions: Arc<Mutex<Vec<Conclusion>>>,
    exit: Exit,
}

impl<'a> Batch<'a> {
    /// `bound` is what the progress line calls the search's lower bound.
    pub fn new(
        invocation: &'a Invocation<'a>,
        inputs: &'a Inputs,
        limits: &Limits,
        bound: &'static str,
    ) -> Result<Self, Failure> {
        if let Some(name) = &inputs.puzzle {
            invocation.registry.puzzle(Some(name))?;
        }
        let piped = inputs.files.iter().filter(|it| is_standard_input(it));
        if piped.count() > 1 {
            let cause = "standard input can be read only once";
            return Err(Failure::usage(cause, "give `-` once"));
        }
        let guard = &invocation.guard;
        let batch = Self {
            invocation,
            inputs,
            ready: VecDeque::new(),
            engines: Vec::new(),
            work_dir: None,
            team: Team::default(),
            overhead: OnceCell::new(),
            search: messages::with_progress(limits.search(), bound)
                .cancel_with(&guard.cancel)
                .on_note(messages::note),
            printer: Printer::new(inputs.format, guard),
            conclusions: Arc::default(),
            exit: Exit::Success,
        };
        let take_over = batch.printer.spare();
        let conclusions = Arc::clone(&batch.conclusions);
        let rescue = move |activity| {
            let mut printer = take_over(activity == Activity::Writing);
            for conclude in lock(&conclusions).drain(..) {
                conclude(&mut printer).unwrap_or_else(|failure| messages::error(&failure));
            }
        };
        guard.protect(limits.memory_limit, Box::new(rescue));
        Ok(batch)
    }

    /// Gives each job these `engines`, and starts or joins any cluster that `settings` describe.
    pub fn with(
        mut self,
        engines: Vec<ChosenEngine>,
        settings: &EngineSettings,
    ) -> Result<Self, Failure> {
        self.engines = engines;
        self.work_dir = settings.work_dir.clone();
        self.team = Team::form(&settings.cluster, self.is_clustered(), || {
            let files = self.inputs.files.iter();
            self.ready = files.map(|file| self.invocation.read(file)).collect();
            // A file that cannot be read goes as an empty one, so that the others skip it too.
            let or_empty = |it: &Result<Vec<u8>, _>| it.as_deref().unwrap_or_default().to_vec();
            self.ready.iter().map(or_empty).collect()
        })?;
        self.ready.extend(self.team.inputs.drain(..).map(Ok));
        if self.team.process > 0 {
            self.printer.silence();
        }
        if let Some(sharers) = self.team.neighbours {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let memory = run::default_memory_limit() / sharers as u64;
            let limits = &mut self.search.limits;
            limits.threads.get_or_insert((cores / sharers).max(1));
            limits.memory.get_or_insert(memory);
        }
        Ok(self)
    }

    fn is_clustered(&self) -> bool {
        engine_choice::include(&self.engines, &["cluster-bfs"])
    }

    /// A place to gather finished `results` in. `conclude` gets them after the last instance, or when
    /// the guard ends the process, unless another process reports.
    pub fn gather<T: Send + 'static>(
        &self,
        results: T,
        conclude: fn(&mut T, &mut Printer) -> Result<(), Failure>,
    ) -> Arc<Mutex<T>> {
        let gathered = Arc::new(Mutex::new(results));
        let shared = Arc::clone(&gathered);
        if self.team.process == 0 {
            lock(&self.conclusions).push(Box::new(move |it| conclude(&mut lock(&shared), it)));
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
        self.invocation.guard.begin(None, None, true);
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
        let (registry, guard) = (self.invocation.registry, &self.invocation.guard);
        let name = path.display().to_string();
        let is_sequel = registry.is_sequel(path);
        definition.take_if(|_| !is_sequel);
        self.printer.await_record();
        guard.begin(Some(name.clone()), None, false);
        let ready = self.ready.pop_front();
        let bytes = ready.unwrap_or_else(|| self.invocation.read(path))?;

        let began = Instant::now();
        let next = self.inputs.files.get(position);
        let splitting = Duration::from_secs_f64(bytes.len() as f64 / BYTES_READ_A_SECOND);
        let time = (self.search.limits.time).map(|time| time.saturating_add(splitting));
        let allow_reading = || guard.begin(Some(name.clone()), time, next.is_some());
        allow_reading();
        let input = Input::decode(path, bytes, definition.as_ref(), self.inputs, registry)?;
        if !is_sequel && next.is_some_and(|next| registry.is_sequel(next)) {
            *definition = Some(input);
            return Ok(true);
        }
        let only = self.inputs.instance.map(usize::from);
        let held = input.count(only, &allow_reading)?;
        let after = self.inputs.after.as_deref().unwrap_or_default();
        let hashes = LazyCell::new(|| {
            let gists = input.text.gists(input.entry.notation_fields);
            gists.map(|gist| xxh3_128((gist + after).as_bytes()))
        });
        let file = File {
            input: &input,
            position,
            held,
            hashes: &|| *hashes,
        };
        let share_of_loading = began.elapsed().div_f64(held.max(1) as f64);
        let mut began = Instant::now();
        for (number, instance) in (1..=only.unwrap_or(held)).zip(input.instances()) {
            let instance = instance?;
            if only.is_none_or(|only| only == number) {
                let began = began - share_of_loading;
                match contain_panic(|| self.run_instance(&file, number, instance, began, work)) {
                    Ok(exit) => self.exit = self.exit.max(exit),
                    Err(failure) if self.skip(&failure) => {}
                    Err(_) => return Ok(false),
                }
                if guard.cancel.is_cancelled() {
                    if only.is_none() && held > 1 {
                        let remark = format!("{name}: interrupted at instance {number} of {held}");
                        messages::note(&remark);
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
        let heading = &Heading {
            file: file.input.name.clone(),
            instance: number,
            title: instance.title.clone(),
            puzzle: file.input.entry.name(),
            assumed: instance.assumed(),
            is_one_of_many: file.held > 1,
        };
        let guard = &self.invocation.guard;
        let time = (self.search.limits.time).map(|it| it.saturating_sub(began.elapsed()));
        let has_later = file.position < self.inputs.files.len()
            || (number < file.held && self.inputs.instance.is_none());
        self.printer.await_record();
        guard.begin(Some(heading.to_string()), time, has_later);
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
            played.map_err(|failure| failure.about("`--after`").about(heading))?;
        }
        let search = self.next_search(began.elapsed());
        let drawing = &Rc::new(DrawingLimit::new(search.limits.time, &guard.cancel));
        let job = Job {
            heading,
            puzzle: &*puzzle,
            search,
            engines: self.engines_for(file, number),
            drawing,
            guard,
        };
        let result = contain_panic(|| work(&job, &mut self.printer));
        if drawing.was_reached.get() {
            messages::note("drawing the positions was cut short, but the moves are whole");
        }
        if let Some(panic) = drawing.panic.take() {
            self.fail(&panic.about(heading));
        }
        result.map_err(|failure| failure.about(heading))
    }

    /// A work folder holds one instance, so several get folders inside it.
    fn engines_for(&self, file: &File<'_>, number: usize) -> Vec<ChosenEngine> {
        let mut folder = self.work_dir.clone();
        if let Some(folder) = &mut folder
            && (self.inputs.files.len() > 1 || file.held > 1)
        {
            folder.push(format!("file-{}-instance-{number}", file.position));
        }
        let puzzle = file.input.entry.name();
        let identity = || (file.hashes)().map(|hash| format!("{puzzle} {hash:032x} {number}"));
        let mut engines = self.engines.clone();
        engine_choice::set_up_disks(&mut engines, folder.as_deref(), &identity, &self.team);
        engines
    }

    /// The limits are for the whole run, while a search counts only what it adds.
    fn next_search(&self, loading: Duration) -> Search {
        let mut search = self.search.clone();
        search.limits.time = search.limits.time.map(|time| time.saturating_sub(loading));
        let Some(limit) = search.limits.memory else {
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
        if failure.is_fatal {
            return false;
        }
        if let Err(error) = self.printer.no_record() {
            return self.skip(&error.into());
        }
        // Each later instance would wait for the same lost peer.
        let has_lost_peer = self.is_clustered() && failure.exit == Exit::Broken;
        !has_lost_peer && !self.invocation.guard.cancel.is_cancelled()
    }

    fn fail(&mut self, failure: &Failure) {
        messages::error(failure);
        if failure.is_fatal {
            self.printer.silence();
        }
        self.exit = self.exit.max(failure.exit);
    }
}
