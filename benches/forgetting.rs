//! Heuristics from closures that forget, against the same problems without them. States are plain
//! `Vec`s, searches have one thread, and times include building the tables.
//!
//! ```text
//! cargo bench --bench forgetting [NAME]
//! PUZZLE_DATA=… cargo bench --bench forgetting fifteen   # takes minutes
//! ```

use std::time::{Duration, Instant};

use puzzle_search::engines::Auto;
use puzzle_search::{Cost, Problem, Puzzle, Report, Search};

type Pieces = Vec<u8>;

fn main() {
    let wanted = std::env::args().skip(1).find(|it| !it.starts_with('-'));
    let races: [(&str, fn()); 5] = [
        ("beads", beads),
        ("one-way", one_way),
        ("costs", costs),
        ("easy", easy),
        ("fifteen", fifteen),
    ];
    for (name, race) in races {
        if wanted.as_ref().is_none_or(|it| it == name) {
            println!("{name}");
            race();
        }
    }
}

/// Prints and returns the seconds that the fastest of `rounds` took, with the costs.
fn time<P: Puzzle>(label: &str, problem: &P, search: &Search, rounds: usize) -> (f64, Vec<Cost>) {
    let mut seconds = f64::MAX;
    let mut reports = Vec::new();
    for _ in 0..rounds {
        let began = Instant::now();
        reports = search.solve_each(problem, &Auto).unwrap();
        seconds = seconds.min(began.elapsed().as_secs_f64());
    }
    let solved = reports.iter().take_while(|it| it.is_optimal());
    let costs = Vec::from_iter(solved.filter_map(Report::cost));
    let expanded: u64 = reports.iter().map(|it| it.stats.expanded).sum();
    println!("  {label}: costs {costs:?}, {expanded} expanded, {seconds:.5} s");
    (seconds, costs)
}

/// The search without tables is stopped once it has taken a minute, and ten times as long.
fn race(without: &impl Puzzle, with: &impl Puzzle, rounds: usize) {
    let search = Search::new().threads(1);
    let (fast, costs) = time("with tables", with, &search, rounds);
    let search = search.time_limit(Duration::from_secs_f64(f64::max(60.0, 10.0 * fast)));
    let (slow, true_costs) = time("without", without, &search, rounds);
    assert!(costs.starts_with(&true_costs));
    let over = if costs == true_costs { "" } else { "over " };
    println!("  {over}{:.2} times as fast", slow / fast);
}

fn after(pieces: &Pieces, change: impl FnOnce(&mut Pieces)) -> Pieces {
    let mut next = pieces.clone();
    change(&mut next);
    next
}

fn first_five(pieces: &Pieces) -> Pieces {
    pieces.iter().map(|&it| it.min(5)).collect()
}

fn last_five(pieces: &Pieces) -> Pieces {
    let highest_forgotten = pieces.len() as u8 - 6;
    pieces.iter().map(|&it| it.max(highest_forgotten)).collect()
}

fn race_twelve<const N: usize>(start: [u8; 12], moves: fn(&Pieces) -> [Pieces; N], rounds: usize) {
    let goal = Vec::from_iter(0..12);
    let blind = || Problem::new(start.to_vec(), moves, |it| *it == goal);
    let guided = blind()
        .with_abstraction([goal.clone()], first_five)
        .with_abstraction([goal.clone()], last_five);
    race(&blind(), &guided, rounds);
}

/// The ring turns either way, and the first four or the first seven beads can be reversed.
fn ring(beads: &Pieces) -> [Pieces; 4] {
    [
        after(beads, |it| it.rotate_left(1)),
        after(beads, |it| it.rotate_right(1)),
        after(beads, |it| it[..4].reverse()),
        after(beads, |it| it[..7].reverse()),
    ]
}

fn beads() {
    race_twelve([1, 6, 11, 3, 5, 8, 9, 10, 7, 4, 2, 0], ring, 1);
}

fn easy() {
    race_twelve([10, 2, 1, 0, 9, 4, 3, 5, 6, 7, 8, 11], ring, 200);
}

/// Three overlapping loops of six beads, which turn one way only.
fn one_way() {
    let turns =
        |beads: &Pieces| [0, 3, 6].map(|at| after(beads, |it| it[at..at + 6].rotate_left(1)));
    race_twelve([2, 4, 5, 0, 1, 6, 11, 3, 8, 9, 7, 10], turns, 1);
}

/// Ten pancakes, where a flip costs as much as it lifts.
fn costs() {
    let goal = Vec::from_iter(0..10);
    let flips = |stack: &Pieces| {
        let flip = |top| (after(stack, |it| it[..top].reverse()), top);
        Vec::from_iter((2..=10).map(flip))
    };
    let start = vec![3, 7, 5, 9, 1, 6, 8, 2, 4, 0];
    let blind = || Problem::weighted(start.clone(), flips, |it| *it == goal);
    let guided = blind()
        .with_abstraction([goal.clone()], first_five)
        .with_abstraction([goal.clone()], last_five);
    race(&blind(), &guided, 1);
}

const FORGOTTEN: u8 = 16;

fn blank(board: &Pieces) -> usize {
    board.iter().position(|&tile| tile == 0).unwrap()
}

fn slides(board: &Pieces) -> Vec<Pieces> {
    let at = blank(board);
    let column = at % 4;
    let neighbours = [
        (at >= 4).then(|| at - 4),
        (column > 0).then(|| at - 1),
        (column < 3).then(|| at + 1),
        (at < 12).then(|| at + 4),
    ];
    let slide = |from| after(board, |it| it.swap(at, from));
    neighbours.into_iter().flatten().map(slide).collect()
}

fn manhattan(board: &Pieces) -> u8 {
    let tiles = (0..).zip(board).filter(|&(_, &tile)| tile != 0);
    let distance =
        |(at, &home): (u8, &u8)| (at / 4).abs_diff(home / 4) + (at % 4).abs_diff(home % 4);
    tiles.map(distance).sum()
}

/// Korf's first 25 boards.
fn fifteen() {
    let Some(folder) = std::env::var_os("PUZZLE_DATA") else {
        return println!("  set PUZZLE_DATA to the folder that holds korf100.tsv");
    };
    let text = std::fs::read_to_string(std::path::Path::new(&folder).join("korf100.tsv")).unwrap();
    let board = |line: &str| {
        let tiles = line.split_whitespace().skip(1).take(16);
        Pieces::from_iter(tiles.map(|tile| tile.parse::<u8>().unwrap()))
    };
    let boards = Vec::from_iter(text.lines().skip(1).take(25).map(board));
    let goal = Vec::from_iter(0..16);
    let problem =
        || Problem::new(goal.clone(), slides, |it| *it == goal).with_starts(boards.clone());

    let keep = |group: [u8; 5]| {
        let label = move |&tile: &u8| match tile == 0 || group.contains(&tile) {
            true => tile,
            false => FORGOTTEN,
        };
        move |board: &Pieces| board.iter().map(label).collect()
    };
    let slides_own_tile = |before: &Pieces, after: &Pieces| after[blank(before)] != FORGOTTEN;
    let guided = problem()
        .with_added_abstraction([goal.clone()], keep([1, 2, 3, 6, 7]), slides_own_tile)
        .with_added_abstraction([goal.clone()], keep([4, 5, 8, 9, 12]), slides_own_tile)
        .with_added_abstraction([goal.clone()], keep([10, 11, 13, 14, 15]), slides_own_tile);
    race(&problem().with_consistent_heuristic(manhattan), &guided, 1);
}
