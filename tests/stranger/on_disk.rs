//! Compact states of any length on disk, in a cluster and in the analyses, and bytes that lie.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use puzzle_search::analysis::check::{Contract, check};
use puzzle_search::analysis::count::optimal_solutions;
use puzzle_search::engines::DiskBfs;
use puzzle_search::*;
use serde::{Deserialize, Serialize};

/// The fields after the text are 0, unless a test wants the fault that each allows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Word {
    text: String,
    /// Only `Eq` sees it.
    #[serde(skip)]
    lost: u8,
    /// Only the bytes have it.
    ignored: u8,
    /// Neither does.
    #[serde(skip)]
    hidden: u8,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.lost) == (&other.text, other.lost)
    }
}

impl Eq for Word {}

/// It leaves out most of a word, so many share a hash.
impl Hash for Word {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(&self.text.as_bytes()[..self.text.len().min(9)]);
    }
}

fn word(text: impl Into<String>) -> Word {
    Word {
        text: text.into(),
        ..Word::default()
    }
}

type Rewrite = dyn Fn(&Word) -> Vec<Word> + Send + Sync;

/// One type for every test, so that the engines are compiled once.
struct Rewriting {
    start: Word,
    goal: Word,
    rewrite: Box<Rewrite>,
    is_reversible: bool,
    is_compact: bool,
    /// In place, each move is mistaken for the one so many places on.
    slip: usize,
}

impl Puzzle for Rewriting {
    type State = Word;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = Word> {
        [self.start.clone()]
    }

    fn successors(&self, state: &Word, mut visit: impl FnMut(usize, Word)) {
        for (place, next) in (self.rewrite)(state).into_iter().enumerate() {
            visit(place, next);
        }
    }

    fn is_goal(&self, state: &Word) -> bool {
        *state == self.goal
    }

    fn is_reversible(&self) -> bool {
        self.is_reversible
    }

    fn compact(&self) -> Option<Compact<Word>> {
        offer::compact(self).filter(|_| self.is_compact)
    }

    fn in_place(&self) -> Option<impl InPlace<Word, usize>> {
        let play = |state: &mut Word, place: &usize| {
            let mut all = (self.rewrite)(state);
            *state = all.swap_remove((place + self.slip) % all.len());
        };
        offer::in_place(self, |state| 0..(self.rewrite)(state).len(), play)
    }
}

impl Rewriting {
    fn new(
        start: &str,
        goal: &str,
        rewrite: impl Fn(&Word) -> Vec<Word> + Send + Sync + 'static,
    ) -> Self {
        Self {
            start: word(start),
            goal: word(goal),
            rewrite: Box::new(rewrite),
            is_reversible: false,
            is_compact: true,
            slip: 0,
        }
    }

    /// Hofstadter's system, in which one rule doubles a word.
    fn miu(goal: &str, longest: usize) -> Self {
        Self::new("MI", goal, move |Word { text, .. }| {
            let mut next = vec![format!("{text}{}", &text[1..])];
            next.extend(text.ends_with('I').then(|| format!("{text}U")));
            for (old, new) in [("III", "U"), ("UU", "")] {
                for at in (0..text.len()).filter(|&at| text[at..].starts_with(old)) {
                    next.push(format!("{}{new}{}", &text[..at], &text[at + old.len()..]));
                }
            }
            next.retain(|text| text.len() <= longest);
            next.into_iter().map(word).collect()
        })
    }

    /// Adds or drops a last letter, of `size` bytes.
    fn stack(goal: &str, size: usize, most: usize) -> Self {
        let mut stack = Self::new("", goal, move |Word { text, .. }| {
            let mut next =
                Vec::from_iter(text.len().checked_sub(size).map(|end| word(&text[..end])));
            if text.len() < size * most {
                next.extend(["a", "b"].map(|letter| word(text.clone() + &letter.repeat(size))));
            }
            next
        });
        stack.is_reversible = true;
        stack
    }

    /// Counts to 600 by ones, and also jumps from 400 to `landing`, changed by `spoil`. No walk
    /// from the start that samples the puzzle gets that far.
    fn spoilt(landing: u32, spoil: fn(&mut Word)) -> Self {
        Self::new("0", "none", move |Word { text, .. }| {
            let number: u32 = text.parse().unwrap();
            let mut next = Vec::from_iter((number < 600).then(|| word((number + 1).to_string())));
            if number == 400 {
                next.push(word(landing.to_string()));
                spoil(&mut next[1]);
            }
            next
        })
    }

    /// The states at each depth, by the textbook's search.
    fn depths(&self) -> Vec<u64> {
        let mut layer = vec![self.start.clone()];
        let mut seen = HashSet::from([self.start.text.clone()]);
        let mut depths = Vec::new();
        while !layer.is_empty() {
            depths.push(layer.len() as u64);
            let next = layer.iter().flat_map(&self.rewrite);
            layer = next.filter(|it| seen.insert(it.text.clone())).collect();
        }
        depths
    }

    fn broken(&self) -> Vec<Contract> {
        check(self)
            .failures()
            .map(|(contract, _)| contract)
            .collect()
    }
}

#[test]
fn states_that_grow_are_counted_exactly_on_disk() {
    for puzzle in [Rewriting::miu("MU", 14), Rewriting::stack("", 1, 11)] {
        let found = Search::new().explore(&puzzle, &DiskBfs::new()).unwrap();
        assert_eq!(found.depths, puzzle.depths());
        assert!(found.states() > 500);
    }
}

#[test]
fn a_shortest_solution_is_found_where_moves_double_a_state_without_end() {
    let puzzle = Rewriting::miu("MUIIU", usize::MAX);
    let texts = |it: &Word| (puzzle.rewrite)(it);
    let shortest = pathfinding::prelude::bfs(&puzzle.start, texts, |it| puzzle.is_goal(it));
    let report = Search::new().solve(&puzzle, &DiskBfs::new()).unwrap();
    assert_eq!(report.cost(), shortest.map(|path| path.len() as Cost - 1));
}

#[test]
fn a_search_resumes_with_states_longer_than_any_frame() {
    let goal = ["a", "b", "b"].map(|letter| letter.repeat(40_000)).concat();
    let puzzle = Rewriting::stack(&goal, 40_000, 3);
    let folder = tempfile::tempdir().unwrap();
    let engine = DiskBfs::new().work_dir(folder.path());
    let stopped = Search::new().node_limit(4).solve(&puzzle, &engine).unwrap();
    assert_eq!(stopped.stop_reason(), Some(StopReason::Nodes));
    for expanded in [4, 0] {
        let report = Search::new().solve(&puzzle, &engine).unwrap();
        assert_eq!((report.cost(), report.stats.expanded), (Some(3), expanded));
    }
    let other = Search::new().solve(&Rewriting::stack(&goal, 1, 3), &engine);
    assert!(matches!(other, Err(Error::Invalid(_))));
}

/// Work folders that users keep depend on these numbers, so never change them.
#[cfg(all(target_pointer_width = "64", target_endian = "little"))]
#[test]
fn a_compact_state_is_stored_as_it_always_was() {
    let folder = tempfile::tempdir().unwrap();
    let engine = DiskBfs::new().work_dir(folder.path());
    Search::new()
        .explore(&Rewriting::miu("MU", 5), &engine)
        .unwrap();
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    let manifest = String::from_utf8(read("puzzle-search.json")).unwrap();
    assert!(manifest.contains("8ed9000ae9ac0d12"), "{manifest}");
    let hash = (xxhash_rust::xxh3::xxh3_64(b"MI") as u32).to_le_bytes();
    let state = [&b"\x02MI\0"[..], &hash].concat();
    let block = [&[8], &state[..], &state, &[8, 0, 0, 0]].concat();
    assert!(read("process-0/explore-d136e09c688a3c8d/layer-000000")[12..].starts_with(&block));
}

#[test]
fn bytes_that_do_not_stand_for_their_state_are_an_error_and_check_shows_them() {
    let lose: fn(&mut Word) = |it| it.lost = 1;
    let ignore: fn(&mut Word) = |it| it.ignored = 1;
    // The other bytes of the state are in a much earlier layer, the same one, or a later one.
    for (landing, spoil, words) in [
        (401, lose, "comes back"),
        (7, ignore, "bytes differ"),
        (401, ignore, "bytes differ"),
        (500, ignore, "bytes differ"),
    ] {
        let puzzle = Rewriting::spoilt(landing, spoil);
        let error = Search::new().explore(&puzzle, &DiskBfs::new()).unwrap_err();
        assert!(matches!(error, Error::BrokenContract(_)), "{error}");
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(puzzle.broken(), [Contract::Compact]);
    }
    assert_eq!(
        Rewriting::spoilt(500, |it| it.hidden = 1).broken(),
        [Contract::Compact]
    );
    assert_eq!(Rewriting::spoilt(500, |_| ()).broken(), []);
}

#[test]
fn check_shows_a_move_that_leads_elsewhere_in_place() {
    let mut puzzle = Rewriting::spoilt(500, |_| ());
    puzzle.slip = 1;
    let report = check(&puzzle);
    let [(contract, evidence)] = Vec::from_iter(report.failures())[..] else {
        panic!("{report}");
    };
    assert_eq!(
        (contract, &*evidence.state.text),
        (Contract::InPlace, "400")
    );
}

#[test]
fn the_analyses_give_the_same_answers_from_compact_states() {
    let answers = [false, true].map(|is_compact| {
        let mut puzzle = Rewriting::miu("MUIIU", 11);
        puzzle.is_compact = is_compact;
        let search = Search::new().threads(1);
        let optimal = optimal_solutions(&search, &puzzle).unwrap();
        let next_best = search.cheapest_solutions(&puzzle).take(9);
        let distances = search.distances(&puzzle).unwrap();
        let path = distances.path_to(&puzzle.goal).unwrap();
        assert_eq!(distances.get(&puzzle.goal), optimal.report().cost());
        assert_eq!(distances.len() as u64, puzzle.depths().iter().sum::<u64>());
        (
            (optimal.count(), optimal.states().unwrap(), path.len()),
            Vec::from_iter(next_best.map(|it| it.unwrap().cost())),
            HashSet::<_>::from_iter(distances.iter().map(|(it, cost)| (it.text.clone(), cost))),
        )
    });
    assert_eq!(answers[0], answers[1]);
}

#[cfg(feature = "cluster")]
#[test]
fn a_cluster_counts_compact_states_and_all_its_processes_report_a_fault() {
    use puzzle_search::engines::ClusterBfs;

    let listeners = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts = listeners
        .each_ref()
        .map(|it| it.local_addr().unwrap().to_string());
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for (process, listener) in listeners.into_iter().enumerate() {
            let engine = ClusterBfs::new(&hosts, process).unwrap().listener(listener);
            let engine = engine.token("a secret that is long enough to be a token");
            let kept = engine.clone().work_dir(folder.path());
            scope.spawn(move || {
                let search = Search::new().threads(1);
                let puzzle = Rewriting::miu("MUIIU", 12);
                search
                    .clone()
                    .depth_limit(4)
                    .explore(&puzzle, &kept)
                    .unwrap();
                assert_eq!(
                    search.explore(&puzzle, &kept).unwrap().depths,
                    puzzle.depths()
                );
                assert_eq!(search.solve(&puzzle, &engine).unwrap().cost(), Some(5));

                let twins = Rewriting::new("a", "", |it| {
                    let mut next = word(if it.text == "a" { "b" } else { "a" });
                    next.ignored = 1;
                    vec![next]
                });
                let error = search.explore(&twins, &engine).unwrap_err();
                assert!(error.to_string().contains("bytes differ"), "{error}");
            });
        }
    });
}
