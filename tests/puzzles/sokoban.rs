//! Sokoban, against a naive solver and the published Microban figures.

use std::collections::{BTreeSet, HashMap};

use pathfinding::prelude::{bfs_reach, dijkstra};
use puzzle_search::analysis::check::Check;
use puzzle_search::analysis::verify::Validity;
use puzzle_search::engines::Auto;
use puzzle_search::plugin::{self, Host, Plugin, Presentation};
use puzzle_search::puzzles::sokoban::{Metric, Position, Sokoban, SokobanConfig};
use puzzle_search::{Cost, Costs, Features, Heuristic, Leaps, Puzzle, Search};

use crate::data::data;
use crate::puzzles::support::{assert_sound, least_cost, replay, written};

fn level(rows: &[&str], metric: Metric) -> Sokoban {
    Sokoban::new(&SokobanConfig::new(rows.iter().copied()).metric(metric)).unwrap()
}

fn refusal(rows: &[&str]) -> String {
    let config = SokobanConfig::new(rows.iter().copied());
    Sokoban::new(&config).unwrap_err().to_string()
}

/// Dijkstra's algorithm over single steps, on the rows as they are written.
fn naive(rows: &[String], metric: Metric) -> Option<Cost> {
    let (width, cells) = (rows[0].len() as isize, rows.concat().into_bytes());
    let holding = |marks: &[u8]| -> BTreeSet<isize> {
        let all = 0..cells.len() as isize;
        all.filter(|&cell| marks.contains(&cells[cell as usize]))
            .collect()
    };
    let (walls, targets) = (holding(b"#"), holding(b".*+"));
    let steps = |(player, boxes): &(isize, BTreeSet<isize>)| {
        let step = |by: isize| {
            let (next, beyond, mut boxes) = (player + by, player + 2 * by, boxes.clone());
            let pushes = boxes.remove(&next);
            let blocked = pushes && (walls.contains(&beyond) || !boxes.insert(beyond));
            let cost = Cost::from(pushes || metric == Metric::Moves);
            (!blocked && !walls.contains(&next)).then_some(((next, boxes), cost))
        };
        [-1, 1, -width, width].map(step).into_iter().flatten()
    };
    let start = (*holding(b"@+").first().unwrap(), holding(b"$*"));
    dijkstra(&start, steps, |(_, boxes)| *boxes == targets).map(|(_, cost)| cost)
}

/// A walled room of 5x4 squares.
fn random_rows(rng: &mut fastrand::Rng) -> Vec<String> {
    let mut cells = [[b'#'; 7]; 6];
    let mut room: Vec<_> = (0..20).map(|i| (1 + i / 5, 1 + i % 5)).collect();
    rng.shuffle(&mut room);
    room.truncate(rng.usize(17..=20));
    room.iter().for_each(|&(y, x)| cells[y][x] = b' ');
    let boxes = rng.usize(1..=3);
    room[..boxes].iter().for_each(|&(y, x)| cells[y][x] = b'.');
    rng.shuffle(&mut room);
    // Boxes mostly keep off the walls, or few levels would be solvable.
    room[1..14].sort_by_key(|&(y, x)| !((2..=3).contains(&y) && (2..=4).contains(&x)));
    for (index, &(y, x)) in room[..=boxes].iter().enumerate() {
        let marks = if index == 0 { b"@+" } else { b"$*" };
        cells[y][x] = marks[usize::from(cells[y][x] == b'.')];
    }
    let row = |row: [u8; 7]| String::from_utf8(row.to_vec()).unwrap();
    cells.map(row).to_vec()
}

#[test]
fn random_levels_keep_every_contract_and_agree_with_a_naive_solver() {
    let (mut rng, mut solvable) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..60 {
        let rows = random_rows(&mut rng);
        for metric in [Metric::Pushes, Metric::Moves] {
            let expected = naive(&rows, metric);
            let config = SokobanConfig::new(&rows).metric(metric);
            assert_sound(&Sokoban::new(&config).unwrap(), expected);
            solvable += usize::from(expected.is_some());
        }
    }
    assert!((30..110).contains(&solvable), "{solvable}");
}

#[test]
fn the_heuristic_is_the_cheapest_pairing() {
    let mut rng = fastrand::Rng::with_seed(2);
    for boxes in 1..=24 {
        // Away from the walls of an open room, pushes are Manhattan distance.
        let mut squares: Vec<_> = (0..100_usize).map(|i| (2 + i / 10, 2 + i % 10)).collect();
        rng.shuffle(&mut squares);
        let (starts, targets) = (&squares[..boxes], &squares[boxes..2 * boxes]);
        let mark = |y, x| match (y, x) {
            (0 | 13, _) | (_, 0 | 13) => '#',
            (1, 1) => '@',
            at if starts.contains(&at) => '$',
            at if targets.contains(&at) => '.',
            _ => ' ',
        };
        let rows = (0..14).map(|y| (0..14).map(|x| mark(y, x)).collect::<String>());
        let sokoban = Sokoban::new(&SokobanConfig::new(rows)).unwrap();
        let weights = pathfinding::matrix::Matrix::from_fn(boxes, boxes, |(b, t)| {
            (starts[b].0.abs_diff(targets[t].0) + starts[b].1.abs_diff(targets[t].1)) as i64
        });
        let (cheapest, _) = pathfinding::kuhn_munkres::kuhn_munkres_min(&weights);
        let start = sokoban.starts().into_iter().next().unwrap();
        assert_eq!(
            sokoban.heuristic().unwrap().estimate(&start),
            cheapest as Cost
        );
    }
}

/// The positions one push away, each with its cost.
fn steps(sokoban: &Sokoban, position: &Position) -> Vec<(Position, Cost)> {
    let (costs, mut steps) = (sokoban.costs(), Vec::new());
    sokoban.successors(position, |push, next| {
        steps.push((
            next,
            costs
                .as_ref()
                .map_or(1, |it| it.cost(position, &push).into()),
        ));
    });
    steps
}

/// Four boxes among doorways, where they fence off one part of the floor after another.
const ROOMS: &[&str] = &[
    "#########",
    "#   #   #",
    "# $ $ . #",
    "##. #$ ##",
    "# . @ $ #",
    "#  .#   #",
    "#########",
];

fn reachable(sokoban: &Sokoban) -> Vec<Position> {
    let start = sokoban.starts().into_iter().next().unwrap();
    let onward = |position: &Position| steps(sokoban, position).into_iter().map(|step| step.0);
    bfs_reach(start, onward).collect()
}

#[test]
fn no_solvable_position_is_given_up_and_pruning_keeps_its_fewest_pushes() {
    let rooms = level(ROOMS, Metric::Pushes);
    let (positions, features) = (reachable(&rooms), rooms.features().unwrap());
    let mut earlier = HashMap::<_, Vec<_>>::new();
    for position in &positions {
        for (next, _) in steps(&rooms, position) {
            earlier
                .entry(Some(next))
                .or_default()
                .push((Some(*position), 1));
        }
        if rooms.is_goal(position) {
            earlier.entry(None).or_default().push((Some(*position), 0));
        }
    }
    let back = |position: &Option<Position>| earlier.get(position).cloned().unwrap_or_default();
    let to_goal = pathfinding::prelude::dijkstra_all(&None, back);
    let pushes = |position: &Position| to_goal.get(&Some(*position)).map(|way| way.1);
    let mut caught = 0;
    for position in positions.iter().filter(|it| !rooms.is_goal(it)) {
        let Some(least) = pushes(position) else {
            caught += usize::from(!rooms.is_dead_end(position) && features.is_hopeless(position));
            continue;
        };
        assert!(!rooms.is_dead_end(position) && !features.is_hopeless(position));
        let mut is_kept = false;
        rooms.useful_successors(position, |_, next| {
            is_kept |= pushes(&next) == Some(least - 1)
        });
        assert!(is_kept, "{}", rooms.draw(position));
    }
    assert!(
        to_goal.len() > 100 && caught > 0,
        "{} {caught}",
        to_goal.len()
    );
}

#[test]
fn a_long_push_is_legal_and_costs_what_it_says() {
    for metric in [Metric::Pushes, Metric::Moves] {
        let rooms = level(ROOMS, metric);
        let (features, mut longest) = (rooms.features().unwrap(), 0);
        let leaps = features.leaps().unwrap();
        for from in reachable(&rooms).iter().take(300) {
            let mut cheapest = HashMap::new();
            leaps.each_leap(from, |to, cost| {
                let least = cheapest.entry(to).or_insert(cost);
                *least = cost.min(*least);
            });
            for (to, cost) in cheapest {
                let route = [vec![*from], leaps.route(from, &to)].concat();
                let step_cost = |pair: &[Position]| {
                    let mut steps = steps(&rooms, &pair[0]).into_iter();
                    steps.find(|step| step.0 == pair[1]).unwrap().1
                };
                assert_eq!(route.last(), Some(&to));
                assert_eq!(route.windows(2).map(step_cost).sum::<Cost>(), cost);
                longest = longest.max(route.len() - 1);
            }
        }
        assert!(longest > 3);
    }
}

#[test]
fn an_estimate_does_not_depend_on_the_positions_asked_about_before() {
    let rooms = level(ROOMS, Metric::Pushes);
    let (mut positions, heuristic) = (reachable(&rooms), rooms.heuristic().unwrap());
    fastrand::Rng::with_seed(3).shuffle(&mut positions[1000..]);
    for position in &positions {
        let afresh = rooms.heuristic().unwrap().estimate(position);
        assert_eq!(heuristic.estimate(position), afresh);
    }
}

#[test]
fn both_heuristics_are_consistent_where_boxes_cannot_be_paired() {
    let rows = [
        "#########",
        "# .     #",
        "# @ $   #",
        "#   #*  #",
        "#     * #",
        "###  * *#",
        "#   *   #",
        "#########",
    ];
    let report = Check::new()
        .sample_size(5000)
        .run(&level(&rows, Metric::Pushes));
    assert!(report.passed(), "{report}");
}

const ROOM: &[&str] = &["#######", "#     #", "# $ . #", "#  @  #", "#######"];

#[test]
fn any_walk_in_any_words_verifies_and_counts_its_own_steps() {
    let (pushes, moves) = (level(ROOM, Metric::Pushes), level(ROOM, Metric::Moves));
    let solutions = [
        ("lluRR", 5),
        ("l l u\nR, R", 5),
        ("llurr", 5),
        ("2lu2R", 5),
        ("uulldR udR", 9),
        ("lluRRul", 7),
    ];
    for (text, steps) in solutions {
        let [by_pushes, by_moves] = [&pushes, &moves].map(|level| replay(level, text).unwrap());
        assert!(by_pushes.is_valid() && by_moves.is_valid(), "{text}");
        assert_eq!((by_pushes.cost, by_moves.cost), (2, steps), "{text}");
    }
}

#[test]
fn an_illegal_letter_is_named_with_its_square() {
    let room = level(ROOM, Metric::Pushes);
    let faults = [
        ("lluR ddR", "`dd`: `d` from c2 walks into a wall"),
        ("lluRRRR", "`R`: `R` from e3 pushes a box into a wall"),
        ("lLuRR", "`lL`: `L` from c2 has no box to push"),
        ("llurR", "a push is a capital letter"),
        ("llx", "`x` is not one of"),
        ("ll3", "a count must have a letter"),
        ("99999999999l", "walks into a wall"),
    ];
    for (text, expected) in faults {
        let fault = replay(&room, text).unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
    // A push into a dead corner is legal.
    let replay = replay(&room, "lUruL").unwrap();
    assert_eq!(replay.validity, Validity::GoalNotReached);
}

#[test]
fn a_path_is_drawn_with_the_player_where_each_push_leaves_them() {
    let room = level(ROOM, Metric::Pushes);
    let report = puzzle_search::solve(&room).unwrap();
    let solution = report.solution().unwrap();
    let frames = room.draw_path(solution.states(), solution.moves());
    assert_eq!(frames[0], ROOM.join("\n"));
    assert_eq!(frames[2].lines().nth(2), Some("#  @* #"));
    assert_eq!(written(&room, &report).unwrap(), "lluR R");
}

#[test]
fn unusual_levels_get_the_right_answer() {
    let levels: [(&[&str], _); 8] = [
        (&["###", "#@#", "###"], Some(0)),
        (&["####", "#@*#", "####"], Some(0)),
        (&["#####", "#@$.#  *", "#####"], Some(1)),
        (&["--###--", "_#@$.#", "  ###"], Some(1)),
        (&["#####", "#@$.# $.", "#####"], None),
        (&["#######", "#@$ #.#", "#######"], None),
        (&["#######", "#@$$..#", "#######"], None),
        (&["######", "#.$@ #", "#$ . #", "######"], None),
    ];
    for (rows, expected) in levels {
        assert_sound(&level(rows, Metric::Pushes), expected);
        assert_sound(&level(rows, Metric::Moves), expected);
    }
}

#[test]
fn a_hopeless_start_is_explained() {
    let why = |rows| level(rows, Metric::Pushes).why_unsolvable().unwrap();
    assert!(why(&["#####", "#@.$#", "#####"]).contains("box on d2"));
    assert!(why(&["#######", "#@$$..#", "#######"]).contains("box on c2"));
    assert!(why(&["#######", "#@$ #.#", "#######"]).contains("target on f2"));
    let one_target_on_the_wall = ["########", "# $ $ .#", "#  .  @#", "########"];
    assert!(why(&one_target_on_the_wall).contains("target of their own"));
}

#[test]
fn a_malformed_level_is_refused_with_the_cause() {
    assert!(refusal(&["#####", "# $.#", "#####"]).contains("no player"));
    assert!(refusal(&["######", "#@$.@#", "######"]).contains("b2 and e2"));
    assert!(refusal(&["######", "#@$$.#", "######"]).contains("boxes number 2"));
    assert!(refusal(&["#####", "#@$.#", "## ##"]).contains("open at c1"));
    assert!(refusal(&["#####", "#@$?#", "#####"]).contains("`?`"));
}

struct Solver(Search);

impl Host for Solver {
    type Output = Option<Cost>;

    fn accept<P: Presentation + 'static>(self, puzzle: P) -> Option<Cost> {
        let report = self.0.solve(&puzzle, &Auto).unwrap();
        assert!(!report.is_unsolvable());
        written(&puzzle, &report);
        report.cost().filter(|_| report.is_optimal())
    }
}

/// A square room with a row of `boxes`, each one push above its target.
fn hall(side: usize, boxes: usize) -> SokobanConfig {
    let row = |marks: String| format!("#{marks:side$}#");
    let mut rows = vec![row(String::new()); side + 2];
    (rows[0], rows[side + 1]) = (row("#".repeat(side)), row("#".repeat(side)));
    (rows[1], rows[2], rows[3]) = (
        row("@".into()),
        row("$".repeat(boxes)),
        row(".".repeat(boxes)),
    );
    SokobanConfig::new(rows)
}

#[test]
fn a_large_level_takes_a_wider_state_up_to_the_limit() {
    assert_eq!(least_cost(&Sokoban::new(&hall(16, 3)).unwrap()), Some(3));
    let advice = Sokoban::new(&hall(17, 3)).unwrap_err().to_string();
    assert!(advice.contains("Sokoban::<5>::sized"), "{advice}");
    assert_eq!(hall(64, 5).build(Solver(Search::new())), Ok(Some(5)));
    let refusal = hall(65, 5).build(Solver(Search::new())).unwrap_err();
    assert!(refusal.message().contains("limit is 4096"), "{refusal}");
}

#[test]
fn more_boxes_than_can_be_paired_are_still_solved() {
    let row = |marks: &str| format!("#{marks:70}#");
    let rows = [
        "#".repeat(70),
        "@".into(),
        "$".repeat(70),
        ".".repeat(70),
        "#".repeat(70),
    ];
    let config = SokobanConfig::new(rows.iter().map(|marks| row(marks)));
    assert_eq!(least_cost(&Sokoban::new(&config).unwrap()), Some(70));
}

/// Solves Microban within `nodes` expansions a level, and returns the levels that took more.
fn microban_unsolved_within(nodes: u64) -> Vec<usize> {
    let instances = plugin::load::<SokobanConfig>(data("microban.xsb").as_bytes()).unwrap();
    let table = data("microban-pushes.tsv");
    let published: Vec<_> = table.lines().skip(1).collect();
    assert_eq!((instances.len(), published.len()), (155, 155));
    let is_unsolved = |&level: &usize| {
        let solver = Solver(Search::new().node_limit(nodes));
        let found = instances[level - 1].config.clone().build(solver).unwrap();
        let (number, pushes) = published[level - 1].split_once('\t').unwrap();
        assert_eq!(number, level.to_string());
        // The table has no figure for these three.
        let is_published = ![93, 144, 153].contains(&level);
        let expected = is_published.then(|| pushes.parse::<Cost>().unwrap());
        assert!(is_published || pushes == "-", "level {level}");
        if found.is_some() && is_published {
            assert_eq!(found, expected, "level {level}");
        }
        found.is_none()
    };
    (1..=155).filter(is_unsolved).collect()
}

#[test]
#[ignore = "reads PUZZLE_DATA"]
fn microban_takes_the_published_pushes() {
    let unsolved = microban_unsolved_within(320_000);
    assert!(unsolved.len() <= 2, "{unsolved:?}");
}

#[test]
#[ignore = "reads PUZZLE_DATA, and takes minutes unoptimised"]
fn long_all_of_microban_is_solved() {
    assert_eq!(microban_unsolved_within(1_500_000), [0; 0]);
}

/// Its first branch is a long corridor, in which the probes of `ida` meet no state twice.
#[test]
#[ignore = "reads PUZZLE_DATA"]
fn auto_soon_leaves_ida_on_a_level_that_only_looks_like_a_tree() {
    let instances = plugin::load::<SokobanConfig>(data("microban.xsb").as_bytes()).unwrap();
    let level = Sokoban::new(&instances[152].config).unwrap();
    let search = Search::new().threads(1).node_limit(70_000);
    let stages = search.solve(&level, &Auto).unwrap().stages;
    let engines = Vec::from_iter(stages.iter().map(|stage| &*stage.engine));
    assert_eq!(engines[..3], ["astar", "ida", "astar"]);
}
