//! Sliding blocks, against a naive solver and the published Klotski and Rush Hour figures.

use pathfinding::prelude::{bfs, bfs_reach};
use puzzle_search::engines::{Bfs, Ida};
use puzzle_search::plugin::{self, Presentation};
use puzzle_search::puzzles::blocks::{Blocks, BlocksConfig, Moves};
use puzzle_search::{Cost, Puzzle, Search};

use crate::data::data;
use crate::puzzles::support::{assert_sound, least_cost, replay};

const KLOTSKI: &str = "BAAC/BAAC/DFFE/DGHE/I..J";
const KLOTSKI_GOAL: &str = "..../..../..../.AA./.AA.";

fn config(board: &str, goal: &str, moves: Moves) -> BlocksConfig {
    let config = BlocksConfig::new(board.split('/'));
    config.goal(goal.split('/')).moves(moves)
}

fn blocks(board: &str, goal: &str, moves: Moves) -> Blocks {
    Blocks::new(&config(board, goal, moves)).unwrap()
}

fn states(puzzle: &Blocks) -> u64 {
    Search::new().explore(puzzle, &Bfs).unwrap().states()
}

#[test]
fn klotski_takes_81_paths_90_slides_or_116_steps() {
    for (moves, expected) in [(Moves::Path, 81), (Moves::Slide, 90), (Moves::Step, 116)] {
        let klotski = blocks(KLOTSKI, KLOTSKI_GOAL, moves);
        assert_eq!(least_cost(&klotski), Some(expected));
        assert_eq!(states(&klotski), 25_955);
    }
}

/// Breadth-first search over the letters as they are written, in which no two pieces are alike.
fn naive(board: &str, goal: &str, moves: Moves) -> Option<Cost> {
    let stride = board.find('/').unwrap() as isize + 1;
    let cells_of = |board: &[u8], letter| -> Vec<usize> {
        (0..board.len()).filter(|&i| board[i] == letter).collect()
    };
    let shift = |board: &Vec<u8>, letter: u8, by: isize| {
        let (mut next, cells) = (board.clone(), cells_of(board, letter));
        cells.iter().for_each(|&cell| next[cell] = b'.');
        for cell in cells {
            let room = next.get_mut(cell.checked_add_signed(by)?);
            *room.filter(|mark| **mark == b'.')? = letter;
        }
        Some(next)
    };
    let ways = [-1, 1, -stride, stride];
    let successors = |board: &Vec<u8>| {
        let mut found = Vec::new();
        for letter in (b'A'..=b'Z').filter(|letter| board.contains(letter)) {
            let steps = |board: &Vec<u8>| ways.map(|by| shift(board, letter, by));
            let slide =
                |by| std::iter::successors(Some(board.clone()), move |at| shift(at, letter, by));
            let cells = cells_of(board, letter);
            let is_along = |by: &isize| cells[0] + by.unsigned_abs() == cells[1];
            match moves {
                Moves::Step => found.extend(steps(board).into_iter().flatten()),
                Moves::Slide => found.extend(ways.into_iter().flat_map(slide)),
                Moves::Lengthwise => {
                    found.extend(ways.into_iter().filter(is_along).flat_map(slide))
                }
                _ => found.extend(bfs_reach(board.clone(), |at| {
                    steps(at).into_iter().flatten()
                })),
            }
        }
        found
    };
    let is_goal = |board: &Vec<u8>| {
        let mut pairs = goal.bytes().zip(board);
        pairs.all(|(wanted, &mark)| !wanted.is_ascii_uppercase() || wanted == mark)
    };
    let path = bfs(&board.as_bytes().to_vec(), successors, is_goal)?;
    Some(path.len() as Cost - 1)
}

/// Drops a piece of each shape on a 4x4 board. The first `named` also go somewhere in the goal.
fn random_boards(rng: &mut fastrand::Rng, shapes: &[&[usize]], named: usize) -> [String; 2] {
    let mut empty = b"..../..../..../....".to_vec();
    if rng.bool() {
        empty[5 * rng.usize(..4) + rng.usize(..4)] = b'#';
    }
    [shapes, &shapes[..named]].map(|shapes| {
        loop {
            let mut cells = empty.clone();
            let fits = shapes.iter().zip(b'A'..).all(|(shape, letter)| {
                let at = rng.usize(..cells.len());
                shape.iter().all(|offset| {
                    let room = cells.get_mut(at + offset).filter(|mark| **mark == b'.');
                    room.map(|mark| *mark = letter).is_some()
                })
            });
            if fits {
                break String::from_utf8(cells).unwrap();
            }
        }
    })
}

#[test]
fn random_boards_keep_every_contract_and_agree_with_a_naive_solver() {
    let (mut rng, mut solvable) = (fastrand::Rng::with_seed(3), 0);
    let bent: &[&[usize]] = &[&[0, 4, 5], &[0, 1], &[0, 1], &[0, 1, 5, 6]];
    let cars: &[&[usize]] = &[&[0, 1], &[0, 5], &[0, 5], &[0, 1], &[0, 1]];
    for round in 0..30 {
        for moves in [Moves::Path, Moves::Slide, Moves::Step, Moves::Lengthwise] {
            let shapes = if moves == Moves::Lengthwise {
                cars
            } else {
                bent
            };
            let [board, goal] = random_boards(&mut rng, shapes, 1 + round % 2);
            let (puzzle, expected) = (blocks(&board, &goal, moves), naive(&board, &goal, moves));
            assert_sound(&puzzle, expected);
            if expected.is_some() {
                let report = Search::new().threads(1).solve(&puzzle, &Ida).unwrap();
                assert_eq!(report.cost(), expected, "{board} {goal}");
                solvable += 1;
            }
        }
    }
    assert!((30..110).contains(&solvable), "{solvable}");
}

#[test]
fn a_piece_keeps_its_letter_when_it_passes_one_like_it() {
    let puzzle = blocks("BC./A..", "A../...", Moves::Path);
    let start = puzzle.starts().into_iter().next().unwrap();
    let (text, mut moves) = ("A:rru B:dr C:l B:u", Vec::new());
    puzzle.read_moves(&start, text, &mut moves).unwrap();
    let states = replay(&puzzle, text).unwrap().states;
    assert_eq!(puzzle.write_moves(&states, &moves).join(" "), text);
    assert_eq!(puzzle.draw_path(&states, &moves)[4], "CBA\n...");
}

#[test]
fn a_route_is_legal_only_as_the_kind_of_move_allows() {
    let verdict = |moves, text| {
        let replay = replay(&blocks("AA../..../...#", "..../..AA/....", moves), text);
        replay.map_or_else(
            |fault| fault.reason,
            |replay| format!("{:?}", replay.validity),
        )
    };
    let cases = [
        (Moves::Path, "A:ddrur", "Valid"),
        (Moves::Path, "a:RRD", "Valid"),
        (Moves::Path, "A:r", "GoalNotReached"),
        (Moves::Path, "A:ddrru", "`A` on b1 has no room to go `r`"),
        (Moves::Path, "A:rl", "ends where it began"),
        (Moves::Path, "B:r", "no piece `B`"),
        (Moves::Path, "A:", "as in `B:ddr`"),
        (Moves::Slide, "A:rr, A:d", "Valid"),
        (Moves::Slide, "A:rrd", "one direction"),
        (Moves::Step, "A:r A:r A:d", "Valid"),
        (Moves::Step, "A:rr", "one step"),
        (Moves::Lengthwise, "A:d", "along its length"),
    ];
    for (moves, text, expected) in cases {
        let verdict = verdict(moves, text);
        assert!(verdict.contains(expected), "{text}: {verdict}");
    }
}

#[test]
fn a_malformed_board_or_goal_is_refused_with_the_cause() {
    let cases = [
        ("A.A", "..A", "`A` is in two parts, on a1 and c1"),
        ("AA.", "..A", "another shape"),
        ("AA.", ".BB", "no piece `B`"),
        ("AA.", "...", "names no piece"),
        ("AA.", "..AA", "the goal is 4x1"),
        ("A.x", "..A", "whether c1 is a wall"),
        ("A..", ".#A", "whether b1 is a wall"),
        ("Ab.", "..A", "capital letter"),
        (&["AAA"; 86].join("/"), "A", "limit is 256"),
    ];
    for (board, goal, expected) in cases {
        let error = Blocks::new(&config(board, goal, Moves::Path)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let refusal = |config: BlocksConfig| Blocks::new(&config).unwrap_err().to_string();
    assert!(refusal(BlocksConfig::new(["AA."])).contains("no goal"));
    let cars = |rows: [&str; 2]| refusal(BlocksConfig::new(rows).moves(Moves::Lengthwise));
    assert!(cars(["AA.", "B.."]).contains("`B` has no length"));
    assert!(cars(["A..", "A.."]).contains("upright"));
    assert!(cars(["BB.", "..."]).contains("no piece `A`"));
}

#[test]
fn the_largest_boards_are_solved_and_a_wall_in_the_way_is_explained() {
    let (board, goal) = (format!("A{:.<255}", ""), format!("{:.<255}A", ""));
    assert_sound(&blocks(&board, &goal, Moves::Step), Some(255));
    let rows = |cells: &str| Vec::from_iter((0..16).map(|y| &cells[16 * y..][..16])).join("/");
    assert_sound(&blocks(&rows(&board), &rows(&goal), Moves::Slide), Some(2));
    let why = blocks("A#.", "..A", Moves::Path).why_unsolvable();
    assert!(why.unwrap().contains("`A` could not reach c1"));
}

/// What each board of a file costs, or the message that refuses it.
fn costs(file: &str) -> Vec<Result<Option<Cost>, String>> {
    let cost = |config| Blocks::new(&config).map(|puzzle| least_cost(&puzzle));
    let costs = match plugin::load::<BlocksConfig>(file.as_bytes()) {
        Ok(all) => all.into_iter().map(|it| cost(it.config)).collect(),
        Err(error) => vec![Err(error)],
    };
    Vec::from_iter(
        costs
            .into_iter()
            .map(|it| it.map_err(|error| error.message().to_owned())),
    )
}

const JAM: &str = "AA..../....B./XX..B./....B./...CC./......";

#[test]
fn a_rush_hour_board_costs_the_same_in_any_spelling_and_is_never_dropped() {
    let expected = naive(JAM, "....../....../....XX", Moves::Lengthwise);
    for empty in [".", "o", "0", "_", "-"] {
        for red in ["X", "R", "x", "r"] {
            let capitals = JAM.replace('.', empty).replace('X', red);
            for board in [capitals.to_lowercase(), capitals] {
                let spaced = String::from_iter(board.chars().flat_map(|c| [c, ' ']));
                let lines = ["", " ", "\n", "\n\n"].map(|gap| board.replace('/', gap));
                for other in lines.into_iter().chain([spaced.replace("/ ", "\n")]) {
                    let usual = JAM.replace('/', "\n");
                    let file = format!("First\n{usual}\n\nSecond\n{other}\n\n3\n\n{other}");
                    assert_eq!(costs(&file), vec![Ok(expected); 3], "{file}");
                }
            }
        }
    }
}

#[test]
fn a_title_that_looks_like_a_row_is_still_a_title() {
    let rows = JAM.replace('/', "\n");
    for title in [
        "Card 1\n------",
        "------\nCARD-2",
        "expert",
        "Second",
        "a b c d e f",
        "6 6",
    ] {
        let file = format!("{rows}\n\n{title}\n{rows}");
        assert_eq!(costs(&file), [Ok(Some(3)), Ok(Some(3))], "{file}");
    }
}

#[test]
fn a_board_that_cannot_be_read_is_refused_alone_and_with_its_cause() {
    for (other, cause) in [
        (JAM.replace('.', "+"), "`+` is not a cell"),
        (
            JAM.replace('.', "0")
                .replace('A', "1")
                .replace('B', "2")
                .replace('C', "3")
                .replace('X', "4"),
            "`1` is not a cell",
        ),
        (JAM.replace('C', "a"), "both `a` and `A`"),
        (
            JAM.replace("XX", "xx").replace("AA.", "AAx"),
            "a wall or a car",
        ),
        (JAM.replace("XX..B.", "PPQQB."), "could be `P` or `Q`"),
        (JAM.replace('/', "")[1..].to_owned(), "35 cells"),
    ] {
        let file = format!("{JAM}\n\nOther\n{other}").replace('/', "\n");
        let found = costs(&file);
        assert_eq!(found[0], Ok(Some(3)), "{file}");
        assert!(
            found[1].as_ref().unwrap_err().contains(cause),
            "{file}: {found:?}"
        );
    }
}

#[test]
fn a_rush_hour_line_may_lack_its_numbers_but_not_a_cell() {
    let cells = "ooooooooooooAAoBoooooBoooooooooooooo";
    let spaced = "oooooo oooooo AAoBoo oooBoo oooooo oooooo";
    let text = format!("My boards\n{cells}\nSET 2\n02 {cells} 14\n{spaced} 14\n");
    let instances = plugin::load::<BlocksConfig>(text.as_bytes()).unwrap();
    let costs = instances
        .iter()
        .map(|i| least_cost(&Blocks::new(&i.config).unwrap()));
    assert_eq!(Vec::from_iter(costs), [Some(2); 3]);
    let error = plugin::load::<BlocksConfig>(&cells.as_bytes()[1..]).unwrap_err();
    assert!(error.message().contains("35 cells"), "{error}");
}

#[test]
fn a_rush_hour_board_may_be_six_rows() {
    let rows = "CCDDEE\n....B.\nAA..B.\n......\n#.....\n......\n";
    let spaced: String = rows.chars().flat_map(|c| [c, ' ']).collect();
    let text = format!(
        "#\n# Cards\n#\n\nEXPERT\n{rows}{rows}\n# 3\n{spaced}\n{}",
        rows.replace('\n', " // row\n\n")
    );
    let instances = plugin::load::<BlocksConfig>(text.as_bytes()).unwrap();
    let costs = instances
        .iter()
        .map(|i| least_cost(&Blocks::new(&i.config).unwrap()));
    assert_eq!(Vec::from_iter(costs), [Some(2); 4]);
    assert_eq!(instances[0].title.as_deref(), Some("EXPERT"));
    let error = plugin::load::<BlocksConfig>(&rows.as_bytes()[7..]).unwrap_err();
    assert!(error.message().contains("only 5 of its 6 rows"), "{error}");
}

#[test]
fn the_red_car_is_x_where_a_card_would_have_it_and_a_doubt_is_told() {
    for (top_rows, cost, assumed) in [
        (
            "AA.... ....B. XX..B.",
            3,
            "`X` is taken for the red car, and not `A`",
        ),
        ("A..... A...B. XX..B.", 2, ""),
        (
            "XX.... ....B. AA..B.",
            2,
            "`A` is taken for the red car, and not `X`",
        ),
        (
            "AA.... ....B. RR..B.",
            2,
            "`R` is taken for the red car, and not `A`",
        ),
        ("CC.... ....B. AA..B.", 2, ""),
    ] {
        let below = if cost == 3 {
            "....B. ...CC. ......"
        } else {
            "...... ...... ......"
        };
        let instances =
            plugin::load::<BlocksConfig>(format!("{top_rows} {below}").as_bytes()).unwrap();
        assert_eq!(
            least_cost(&Blocks::new(&instances[0].config).unwrap()),
            Some(cost),
            "{top_rows}"
        );
        let said = instances[0].assumed().concat();
        assert_eq!(said.split('.').next(), Some(assumed), "{top_rows}");
    }
}

#[test]
fn a_slide_may_be_written_as_a_distance() {
    let board = BlocksConfig::new(["...B", "AA.B", "....", "...."]).moves(Moves::Lengthwise);
    let puzzle = Blocks::new(&board).unwrap();
    for text in ["B+2 A+2", "b+2, a+1, a-1, a+2", "BD2 AR2"] {
        assert!(replay(&puzzle, text).unwrap().is_valid(), "{text}");
    }
    for (text, words) in [
        ("B-1", "no room to go `u`"),
        ("A+0", "ends where"),
        ("A+", "`A+1`"),
    ] {
        let fault = replay(&puzzle, text).unwrap_err().to_string();
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
#[ignore = "reads PUZZLE_DATA"]
fn every_klotski_layout_takes_the_published_moves() {
    let table = data("klotski.tsv");
    assert_eq!(table.lines().count(), 41);
    for line in table.lines().skip(1) {
        let fields: Vec<_> = line.split('\t').collect();
        let found = least_cost(&blocks(fields[1], KLOTSKI_GOAL, Moves::Path));
        assert_eq!(found, fields[2].parse().ok(), "{line}");
    }
}

#[test]
#[ignore = "reads PUZZLE_DATA"]
fn every_rush_hour_board_has_the_published_moves_and_states() {
    let text = data("rush-hour.txt");
    let instances = plugin::load::<BlocksConfig>(text.as_bytes()).unwrap();
    assert_eq!(instances.len(), 302);
    for (instance, line) in instances.iter().zip(text.lines()) {
        let puzzle = Blocks::new(&instance.config).unwrap();
        let numbers: Vec<u64> = line.split(' ').filter_map(|n| n.parse().ok()).collect();
        assert_eq!(
            [least_cost(&puzzle).unwrap(), states(&puzzle)],
            *numbers,
            "{line}"
        );
    }
}
