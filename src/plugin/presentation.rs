//! How a puzzle's states, moves and answers are written for people, and how moves are read back.

use std::fmt;

use super::Picture;
use super::notation::{self, BadMove};
use crate::analysis::generate::{Generate, Generated};
use crate::puzzle::Puzzle;
use crate::run::{Error, Solution};

/// How a puzzle is shown. Every method has a default, so `impl Presentation for Mine {}` will do.
#[allow(unused_variables, reason = "the defaults name what an override gets")]
pub trait Presentation: Puzzle + Sized {
    /// A state as lines of text. The default is its `Debug` form.
    fn draw(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// A state as a board, for web pages. Without one, they show what [`draw`](Self::draw) gives.
    fn picture(&self, state: &Self::State) -> Option<Picture> {
        None
    }

    /// Each state of a path, drawn. Override this where a state forgets something that people
    /// follow from move to move, such as which of two alike pieces is which.
    fn draw_path(&self, states: &[Self::State], moves: &[Self::Move]) -> Vec<String> {
        states.iter().map(|state| self.draw(state)).collect()
    }

    /// As [`draw_path`](Self::draw_path), for pictures.
    fn picture_path(&self, states: &[Self::State], moves: &[Self::Move]) -> Option<Vec<Picture>> {
        states.iter().map(|state| self.picture(state)).collect()
    }

    /// Whether [`draw_path`](Self::draw_path) or [`write_moves`](Self::write_moves) needs the whole
    /// path, and not only the last two moves. If not, a very long path is handled a part at a time.
    fn follows_pieces(&self) -> bool {
        false
    }

    /// One move, as played in `state`. The default is its `Debug` form, less any quotes around it.
    fn write_move(&self, state: &Self::State, played: &Self::Move) -> String {
        let debug = format!("{played:?}");
        let unquoted = |quote| debug.strip_prefix(quote)?.strip_suffix(quote);
        let name = unquoted('"').or_else(|| unquoted('\''));
        name.unwrap_or(&debug).to_owned()
    }

    /// A whole path, as one string for each move. `states` holds the start, and then the state
    /// after each move. Override this where a move's notation depends on the moves before it.
    fn write_moves(&self, states: &[Self::State], moves: &[Self::Move]) -> Vec<String> {
        let steps = states.iter().zip(moves);
        Vec::from_iter(steps.map(|(state, played)| self.write_move(state, played)))
    }

    /// Reads a path from `start`, and pushes each of its moves on to `moves`.
    ///
    /// The default matches the text against what [`write_moves`](Self::write_moves) gives for each
    /// legal move. Moves are separated by spaces or commas. Words and squares may be in another
    /// letter case, but not names such as `R`, where case can have a meaning.
    ///
    /// # Errors
    ///
    /// Fails at the first move that cannot be read or played, leaving those before it in `moves`.
    fn read_moves(
        &self,
        start: &Self::State,
        text: &str,
        moves: &mut Vec<Self::Move>,
    ) -> Result<(), BadMove> {
        read_by_trial(self, start, text, moves)
    }

    /// A puzzle that starts where the legal `moves` lead, for `--after`. Override this only if they
    /// can leave the puzzle between two states, as a walk with no push does in Sokoban. By default the
    /// search begins from the last state that [`read_moves`](Self::read_moves) reaches.
    fn after(&self, moves: &str) -> Option<Self> {
        None
    }

    /// Whether each start is a question of its own, with its own solution. By default one
    /// solution, from any start, answers the puzzle.
    fn solves_each_start(&self) -> bool {
        false
    }

    /// What a record gives as the `start` of a solution.
    fn start_name(&self, start: &Self::State) -> Option<String> {
        None
    }

    /// How a state is written as the start of a config, which is all that `generate` needs.
    fn configs(&self) -> Configs<'_, Self> {
        Configs::none("its plug-in does not write states as configs (`Presentation::configs`)")
    }

    /// The `answer` of a record whose searches all finished, with one solution for each that found
    /// any. The default is the least cost, or `-1` if there is no solution.
    fn answer(&self, solutions: &[Solution<Self>]) -> String {
        let least = solutions.iter().map(Solution::cost).min();
        least.map_or_else(|| "-1".to_owned(), |cost| cost.to_string())
    }
}

/// What [`Presentation::read_moves`] does by default, for a puzzle that reads most texts faster by
/// itself and leaves the rest to this.
///
/// A name may hold spaces, so `a b` could be one move or two. Every reading of the text is played,
/// and the one that reaches a goal is meant. That way whatever was printed can be read back.
///
/// # Errors
///
/// Fails at the first move that cannot be read or played, leaving those before it in `moves`.
pub fn read_by_trial<P: Presentation>(
    puzzle: &P,
    start: &P::State,
    text: &str,
    moves: &mut Vec<P::Move>,
) -> Result<(), BadMove> {
    notation::read(puzzle, P::write_moves, start, text, moves)
}

/// How a puzzle's states are written as configs, for [`Presentation::configs`].
///
/// ```
/// # use puzzle_search::Puzzle;
/// use puzzle_search::Search;
/// use puzzle_search::analysis::generate::Generate;
/// use puzzle_search::plugin::{self, Configs, Presentation};
///
/// /// Take one or two from the pile until it is empty.
/// struct Pile(u32);
/// # impl Puzzle for Pile {
/// #     type State = u32;
/// #     type Move = u32;
/// #     fn starts(&self) -> impl IntoIterator<Item = u32> { [self.0] }
/// #     fn successors(&self, &n: &u32, mut visit: impl FnMut(u32, u32)) {
/// #         (1..=n.min(2)).for_each(|taken| visit(taken, n - taken));
/// #     }
/// #     fn is_goal(&self, &n: &u32) -> bool { n == 0 }
/// # }
///
/// impl Presentation for Pile {
///     fn configs(&self) -> Configs<'_, Self> {
///         Configs::new(|size| format!("Pile({size})"))
///     }
/// }
///
/// let wanted = Generate::at_depths(&Search::new(), [3]).unique(true);
/// assert_eq!(plugin::generate(&Pile(20), &wanted)?.samples[0].starts, ["Pile(6)"]);
/// # Ok::<(), puzzle_search::Error>(())
/// ```
#[must_use]
pub struct Configs<'a, P: Puzzle> {
    /// Or why there is no such thing.
    pub(crate) write: Result<Writer<'a, P::State>, String>,
    solved: Option<Box<dyn FnOnce() -> P + 'a>>,
    only_reachable: bool,
}

type Writer<'a, S> = Box<dyn Fn(&S) -> String + 'a>;

impl<'a, P: Puzzle> Configs<'a, P> {
    /// `write` gives the text of a config that has this puzzle's rules and goal, and the given
    /// state as its start. The text must name the puzzle, as in `Hanoi(…)`.
    pub fn new(write: impl Fn(&P::State) -> String + 'a) -> Self {
        Self::of(Ok(Box::new(write)))
    }

    /// Says why this puzzle has no other starts to generate.
    pub fn none(reason: impl Into<String>) -> Self {
        Self::of(Err(reason.into()))
    }

    /// Generates only states that the puzzle's own start can reach, in place of all that can reach
    /// a goal.
    pub fn among_reachable(mut self) -> Self {
        self.only_reachable = true;
        self
    }

    /// Generates from the puzzle that `build` gives: the same rules, starting on a goal. The start
    /// in the user's file then plays no part, and may even be unsolvable.
    pub fn solved(mut self, build: impl FnOnce() -> P + 'a) -> Self {
        self.solved = Some(Box::new(build));
        self
    }

    fn of(write: Result<Writer<'a, P::State>, String>) -> Self {
        Self {
            write,
            solved: None,
            only_reachable: false,
        }
    }
}

impl<P: Puzzle> fmt::Debug for Configs<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Configs").finish_non_exhaustive()
    }
}

/// Finds the starts that `wanted` describes, and writes each as a config with the puzzle's rules
/// and goal. See [`Configs`] for an example.
///
/// # Errors
///
/// Fails, with the reason, if the puzzle writes no [`configs`](Presentation::configs), and
/// otherwise as [`Generate::run`] does.
pub fn generate<P: Presentation>(
    puzzle: &P,
    wanted: &Generate,
) -> Result<Generated<String>, Error> {
    let solved = puzzle.configs().solved.map(|build| build());
    let puzzle = solved.as_ref().unwrap_or(puzzle);
    let configs = puzzle.configs();
    let write = configs.write.map_err(|reason| {
        Error::unsupported(format!("this puzzle cannot generate instances: {reason}"))
    })?;
    let narrowed = || wanted.clone().among_reachable();
    let reachable = configs.only_reachable.then(narrowed);
    reachable.as_ref().unwrap_or(wanted).write(puzzle, &*write)
}
