//! What the commands that take files share: the walk over their instances, under the limits and
//! the guard, and the exit code.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::arguments::{EngineSettings, HEURISTICS, Inputs};
use super::engines::{self, EngineEntry};
use super::exit::{Exit, Failure, contain_panic};
use super::guard::Guard;
use super::inputs::{Input, Invocation};
use super::output::{Heading, Printer, messages, note};
use super::path::DrawingLimit;
#[cfg(feature = "cluster")]
use super::processes::Team;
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
    pub engines: Vec<EngineEntry>,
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
        let cause = format!("`{puzzle}` has no heuristic {typed}");
        let mend = format!("choose from `{}`", all.join("`, `"));
        Err(Failure::usage(cause, mend))
    }
}

type Work<'a> = dyn FnMut(&Job<'_>, &mut Printer) -> Result<(), Failure> + 'a;

/// Something to do after the last instance, such as printing a summary or writing a page.
type Conclusion = Box<dyn FnOnce(&mut Printer) -> Result<(), Failure> + Send>;

fn conclude(conclusions: &Mutex<Vec<Conclusion>>, printer: &mut Printer) {
    // The lock makes the guard wait for a file that is being written.
    for conclude in lock(conclusions).drain(..) {
        conclude(printer).unwrap_or_else(|failure| printer.fail(&failure));
    }
}

pub struct Batch<'a> {
    invocation: &'a Invocation<'a>,
    inputs: &'a Inputs,
    /// The files that were read early, to be shared with other processes.
    ready: VecDeque<Result<Vec<u8>, Failure>>,
    pub engines: Vec<EngineEntry>,
    settings: Option<&'a EngineSettings>,
    /// What the process held before its first search, beyond its heap.
    overhead: OnceCell<u64>,
    /// Its limits are those of the whole process.
    pub search: Search,
    printer: Printer,
    conclusions: Arc<Mutex<Vec<Conclusion>>>,
}

impl<'a> Batch<'a> {
    /// `bound` is what the progress line calls the search's lower bound.
    pub fn new(
        invocation: &'a Invocation<'a>,
        inputs: &'a Inputs,
        bound: &'static str,
    ) -> Result<Self, Failure> {
        if let Some(name) = &inputs.puzzle {
            invocation.registry.puzzle(Some(name))?;
        }
        let piped = inputs.files.iter().filter(|it| it.as_os_str() == "-");
        if piped.count() > 1 {
            let cause = "standard input can be read only once";
            return Err(Failure::usage(cause, "give `-` once"));
        }
        let guard = &invocation.guard;
        let search = messages::reporting(inputs.limits.search(), bound);
        let batch = Self {
            invocation,
            inputs,
            ready: VecDeque::new(),
            engines: Vec::new(),
            settings: None,
            overhead: OnceCell::new(),
            search: search.cancel_with(&guard.cancel),
            printer: Printer::new(inputs.format, guard),
            conclusions: Arc::default(),
        };
        let take_over = batch.printer.spare();
        let conclusions = Arc::clone(&batch.conclusions);
        let rescue = move |is_blocked| conclude(&conclusions, &mut take_over(is_blocked));
        guard.protect(inputs.limits.memory_limit, Box::new(rescue));
        Ok(batch)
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
        lock(&self.conclusions).push(Box::new(move |it| conclude(&mut lock(&shared), it)));
        gathered
    }

    /// Gives each job the engines that `labels` name, in any cluster that `settings` describe.
    pub fn choose(&mut self, labels: &[&str], settings: &'a EngineSettings) -> Result<(), Failure> {
        self.engines = engines::choose(&self.invocation.registry.engines, labels, settings)?;
        self.settings = Some(settings);
        if let Some(sharers @ 2..) = settings.processes.map(usize::from) {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let memory = run::default_memory_limit() / sharers as u64;
            let limits = &mut self.search.limits;
            limits.threads.get_or_insert((cores / sharers).max(1));
            limits.memory.get_or_insert(memory);
        }
        Ok(())
    }

    #[cfg(feature = "cluster")]
    fn join_cluster(&mut self, settings: &EngineSettings) -> Result<Team, Failure> {
        let mut team = Team::default();
        let cluster = team.form(settings, || {
            let files = self.inputs.files.iter();
            self.ready = files.map(|file| self.invocation.read(file)).collect();
            // A file that cannot be read goes as an empty one, so that the others skip it too.
            let or_empty = |it: &Result<Vec<u8>, _>| it.as_deref().unwrap_or_default().to_vec();
            self.ready.iter().map(or_empty).collect()
        })?;
        self.ready.extend(team.inputs.drain(..).map(Ok));
        for engine in &mut self.engines {
            engine.shipped.cluster = cluster.clone();
        }
        if team.process > 0 {
            self.printer.silence();
            lock(&self.conclusions).clear();
        }
        Ok(team)
    }

    /// Has `work` print the record of each instance, and then concludes. A bad file or a failed
    /// instance is reported, and the rest go on.
    pub fn run(mut self, work: &mut Work<'_>) -> Result<Exit, Failure> {
        #[cfg(feature = "cluster")]
        let _team = self.settings.map(|it| self.join_cluster(it)).transpose()?;
        let mut definition = None;
        for (position, path) in (1..).zip(&self.inputs.files) {
            let goes_on = contain_panic(|| self.run_file(position, path, &mut definition, work))
                .unwrap_or_else(|failure| self.skip(&failure));
            if !goes_on {
                break;
            }
        }
        self.invocation.guard.begin(None, None, true);
        conclude(&self.conclusions, &mut self.printer);
        Ok(self.printer.exit)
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
        let limit = self.search.limits.time;
        let time = limit.map(|limit| limit.saturating_add(splitting));
        let allow_reading = || guard.begin(Some(name.clone()), time, next.is_some());
        allow_reading();
        let mut input = Input::decode(path, bytes, definition.as_ref(), self.inputs, registry)?;
        if !is_sequel && next.is_some_and(|next| registry.is_sequel(next)) {
            *definition = Some(input);
            return Ok(true);
        }
        let only = self.inputs.instance.map(usize::from);
        let held = input.count(only, &allow_reading)?;
        let share_of_loading = began.elapsed().div_f64(held.max(1) as f64);
        let mut began = Instant::now();
        for (number, instance) in (1..=only.unwrap_or(held)).zip(input.instances()) {
            let instance = instance?;
            if only.is_none_or(|only| only == number) {
                let began = began - share_of_loading;
                let run = || self.run_instance(&input, (position, number), instance, began, work);
                if contain_panic(run).is_err_and(|failure| !self.skip(&failure)) {
                    return Ok(false);
                }
                if guard.cancel.is_cancelled() {
                    if only.is_none() && held > 1 {
                        let remark = format!("{name}: interrupted at instance {number} of {held}");
                        note(&remark);
                    }
                    return Ok(false);
                }
            }
            allow_reading();
            began = Instant::now();
        }
        Ok(true)
    }

    /// The file's `position` and the instance's `number` count from 1. Its time runs since `began`.
    fn run_instance(
        &mut self,
        input: &Input<'_>,
        (position, number): (usize, usize),
        instance: Instance<DynConfig>,
        began: Instant,
        work: &mut Work<'_>,
    ) -> Result<(), Failure> {
        let heading = &Heading {
            file: input.name.clone(),
            instance: number,
            title: instance.title.clone(),
            puzzle: input.entry.name(),
            assumed: instance.assumed(),
            is_one_of_many: input.held > 1,
        };
        let guard = &self.invocation.guard;
        let limit = self.search.limits.time;
        let time = limit.map(|limit| limit.saturating_sub(began.elapsed()));
        let has_later = position < self.inputs.files.len()
            || (number < input.held && self.inputs.instance.is_none());
        self.printer.await_record();
        guard.begin(Some(heading.to_string()), time, has_later);
        let mut puzzle = (instance.config)().map_err(|error| {
            let mut failure = input.blame(error, &instance.place);
            if heading.is_one_of_many {
                failure.cause = format!("instance {number}: {}", failure.cause);
            }
            failure
        })?;
        if let Some(moves) = &self.inputs.after {
            let budget = self.next_search(began.elapsed()).budget();
            let moves = Text::decode(moves.as_bytes()).map_err(Failure::from);
            let played = moves.and_then(|moves| puzzle.play(moves.as_str(), &budget));
            played.map_err(|failure| failure.about("`--after`").about(heading))?;
        }
        let mut folder = self.settings.and_then(|it| it.work_dir.clone());
        // A work folder holds one instance, so several get folders inside it.
        if self.inputs.files.len() > 1 || heading.is_one_of_many {
            folder = folder.map(|it| it.join(format!("file-{position}-instance-{number}")));
        }
        let identity = || input.identity(number, self.inputs.after.as_deref().unwrap_or_default());
        let mut engines = self.engines.clone();
        engines::set_up_disks(&mut engines, folder.as_deref(), &identity);
        let search = self.next_search(began.elapsed());
        let drawing = &Rc::new(DrawingLimit::new(search.limits.time, &guard.cancel));
        let job = Job {
            heading,
            puzzle: &*puzzle,
            search,
            engines,
            drawing,
            guard,
        };
        let result = contain_panic(|| work(&job, &mut self.printer));
        if drawing.was_reached.get() {
            note("drawing the positions was cut short, but the moves are whole");
        }
        if let Some(panic) = drawing.panic.take() {
            self.printer.fail(&panic.about(heading));
        }
        result.map_err(|failure| failure.about(heading))
    }

    /// The limits are for the whole run, while a search counts only what it adds.
    fn next_search(&self, loading: Duration) -> Search {
        let mut search = self.search.clone();
        search.limits.time = search.limits.time.map(|time| time.saturating_sub(loading));
        let Some(limit) = search.limits.memory else {
            return search;
        };
        // Asking once keeps what an earlier search left mapped from being charged twice.
        let overhead = || run::resident_bytes().saturating_sub(run::heap_in_use());
        let held = self.overhead.get_or_init(overhead) + UNCOUNTED_BYTES + run::heap_in_use();
        search.memory_limit(limit.saturating_sub(held).max(limit / 4))
    }

    /// Reports what has no record, and returns whether to go on.
    fn skip(&mut self, failure: &Failure) -> bool {
        self.printer.fail(failure);
        if failure.is_fatal {
            return false;
        }
        if let Err(error) = self.printer.no_record() {
            return self.skip(&error.into());
        }
        // Each later instance would wait for the same lost peer.
        let is_clustered = engines::include(&self.engines, &[engines::CLUSTER]);
        let has_lost_peer = is_clustered && failure.exit == Exit::Broken;
        !has_lost_peer && !self.invocation.guard.cancel.is_cancelled()
    }
}
