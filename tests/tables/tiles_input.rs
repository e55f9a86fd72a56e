use puzzle_search::config::InputError;
use puzzle_search::plugin::{Presentation, load};
use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
use puzzle_search::{Backward, Puzzle};

/// Each board of the file as `start > goal`, with `/` between rows.
fn read(file: &str) -> Result<Vec<String>, InputError> {
    let describe = |config: &TilesConfig| {
        let tiles = Tiles::<8>::sized(config)?;
        let backward = tiles.backward().unwrap();
        let ends = tiles.starts().into_iter().chain(backward.goals());
        let ends: Vec<_> = ends.map(|state| tiles.draw(&state)).collect();
        Ok(ends.join(" > ").replace('\n', "/"))
    };
    let instances = load::<TilesConfig>(file.as_bytes())?;
    instances.iter().map(|it| describe(&it.config)).collect()
}

#[test]
fn a_grid_reads_the_same_however_it_is_typed() {
    let files = [
        "Tiles(board: [[1, 2, 3], [4, 0, 5]])",
        "Tiles(board: [\"1 2 3\", \"4 _ 5\"], goal: \"1 2 3\n 4 5 .\", heavy: false)",
        r#"{"board": [[1, 2, 3], [4, 0, 5]]}"#,
        "1 2 3\n4 0 5",
        "My puzzle\r\n\r\n1,2,3\r\n4,_,5\r\n",
        "2 3\n1 2 3\n4 0 5",
        "2x3\n\n1 2 3 4 0 5",
        "123\n4_5",
        "1,2,3 # 1st\n4,0,5#2\n,,\n",
        "Start:\n1 2 3\n4 0 5\nGoal:\n1 2 3\n4 5 0\n2 moves",
        "# The goal state\n123\n450\n\n# The initial state\n123\n405",
        "Initial board\n1 2 3\n4 0 5\n\nFinal board\n-----------\n1 2 3\n4 5 0",
        "1 2 3\n4 x 5",
        "[[1, 2, 3], [4, 0, 5]]",
        "initial_state = ((1,2,3),(4,0,5))\ngoal_state = ((1,2,3),(4,5,0))",
        "start = [[1, 2, 3],\n         [4, 0, 5]]",
        "[\n  [1 2 3]\n  [4 0 5]\n]",
        "| 1 | 2 | 3 |\n|---|---|---|\n| 4 | 0 | 5 |",
        "┌───┬───┬───┐\n│ 1 │ 2 │ 3 │\n├───┼───┼───┤\n│ 4 │ _ │ 5 │\n└───┴───┴───┘",
        "1\t2\t3\n\n4\t.\t5\n\n",
    ];
    for file in files {
        assert_eq!(read(file).unwrap(), ["1 2 3/4 . 5 > 1 2 3/4 5 ."], "{file}");
    }
}

#[test]
fn rows_of_four_are_a_grid_unless_each_is_a_whole_board() {
    assert_eq!(
        read("1 2 3 4\n5 6 0 7").unwrap(),
        ["1 2 3 4/5 6 . 7 > 1 2 3 4/5 6 7 ."]
    );
    assert_eq!(
        read("1 0 3 2\n1 2 0 3").unwrap(),
        ["1 ./3 2 > 1 2/3 .", "1 2/. 3 > 1 2/3 ."]
    );
    assert_eq!(read("1 2 3 0 4").unwrap(), ["1 2 3 . 4 > 1 2 3 4 ."]);
}

#[test]
fn grids_apart_by_blank_lines_are_separate_boards() {
    assert_eq!(read("1 2\n0 3\n\n1 0\n3 2").unwrap().len(), 2);
}

#[test]
fn only_a_numbered_list_has_the_blank_first_in_its_goal() {
    let expected = [
        "1 . 2/3 4 5/6 7 8 > . 1 2/3 4 5/6 7 8",
        "3 1 2/. 4 5/6 7 8 > . 1 2/3 4 5/6 7 8",
    ];
    let files = [
        "id\ttiles\n1\t1 0 2 3 4 5 6 7 8\n2\t3 1 2 0 4 5 6 7 8\n",
        "1 1 0 2 3 4 5 6 7 8 1 1,024\n2 3 1 2 0 4 5 6 7 8 1 12 very easy",
        "\"id\",\"tiles\",\"nodes\"\n\"1\",\"1 0 2 3 4 5 6 7 8\",120\n2,\"3 1 2 0 4 5 6 7 8\",7",
        "1. 1 0 2 3 4 5 6 7 8\n\n2. 3 1 2 0 4 5 6 7 8",
    ];
    for file in files {
        assert_eq!(read(file).unwrap(), expected, "{file}");
    }
    let in_rows = read("1 0 2\n3 4 5\n6 7 8\n\n3 1 2\n0 4 5\n6 7 8").unwrap();
    for file in [
        "1 0 2 3 4 5 6 7 8\n3 1 2 0 4 5 6 7 8",
        "1,0,2,3,4,5,6,7,8,1\n3,1,2,0,4,5,6,7,8,1",
        "1x2345678\n312 045 678",
        "[1, 0, 2, 3, 4, 5, 6, 7, 8]\n(3, 1, 2, 0, 4, 5, 6, 7, 8)",
        "[[1,0,2],[3,4,5],[6,7,8]]\n[[3,1,2],[0,4,5],[6,7,8]]",
        "2\n1 x 2 3 4 5 6 7 8\n3 1 2 x 4 5 6 7 8",
        "2\n1 x 2\n3 4 5\n6 7 8\n3 1 2\nx 4 5\n6 7 8",
        "1 x 2\n3 4 5\n6 7 8\n\n+-+-+-+\n|3|1|2|\n+-+-+-+\n|0|4|5|\n+-+-+-+\n|6|7|8|\n+-+-+-+",
    ] {
        assert_eq!(read(file).as_ref(), Ok(&in_rows), "{file}");
    }
}

#[test]
fn the_files_of_two_courses_are_read() {
    for file in [
        "3\n 1  2  3 \n 4  0  6 \n 7  5  8 \n\n",
        "3\n\n1 2 3\n\n4 0 6\n\n7 5 8",
        "# This puzzle is solvable\n3#size\n1 2 3 #1\n#4 6 0\n4 0 6\n# between\n7 5 8 # 9\n# the end",
    ] {
        assert_eq!(
            read(file).unwrap(),
            ["1 2 3/4 . 6/7 5 8 > 1 2 3/4 5 6/7 8 ."],
            "{file}"
        );
    }
}

#[test]
fn a_goal_serves_the_starts_that_it_is_written_with() {
    let expected = ["1 ./2 3 > . 1/2 3", "2 1/. 3 > 2 1/3 ."];
    for file in [
        "Start 1\n1 0\n2 3\nGoal 1\n0 1\n2 3\n\nStart 2\n2 1\n0 3\nGoal 2\n2 1\n3 0",
        "Goal: 0 1 2 3\nStart: 1 0 2 3\nGoal: 2 1 3 0\nStart: 2 1 0 3",
    ] {
        assert_eq!(read(file).unwrap(), expected, "{file}");
    }
    assert_eq!(
        read("Easy\n1 0\n\nFinal\n0 1\n\nGoal in one\n0 1")
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn a_goal_may_be_named() {
    for (name, goal) in [
        ("BlankFirst", ". 1/2 3"),
        ("Some(blank_last)", "1 2/3 ."),
        ("Spiral", "1 2 3/8 . 4/7 6 5"),
        ("\"spiral\"", "1 2/. 3/5 4"),
        ("Spiral", "1/2/."),
        ("Spiral", " 1  2  3  4/12 13 14  5/11  . 15  6/10  9  8  7"),
    ] {
        let file = format!(
            "Tiles(board: \"{}\", goal: {name})",
            goal.replace('/', "\n")
        );
        assert_eq!(read(&file).unwrap(), [format!("{goal} > {goal}")], "{name}");
    }
}

#[test]
fn only_a_goal_that_the_file_leaves_open_is_called_assumed() {
    let assumed = |file: &str| {
        load::<TilesConfig>(file.as_bytes()).unwrap()[0]
            .assumed()
            .concat()
    };
    assert!(assumed("1: 1 2 3 4 0 6 7 5 8").contains("blank ends first"));
    assert!(assumed("1 2\n0 3").contains("blank ends last"));
    assert_eq!(assumed("1 2\n0 3\nGoal\n1 2\n3 0"), "");
}

#[test]
fn a_wrong_board_is_refused_with_its_cause() {
    let cases = [
        ("1 2\n2 0", "tile 2 is repeated; tile 3 is missing"),
        ("8 1 0 2 3 4 5 6 7 8", "number, or a tile"),
        ("9 1 0 2 3 4 5 6 7 8", "number, or a tile"),
        (
            "1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15",
            "--set goal=BlankFirst",
        ),
        ("1 5 2 4 0 3\n1 2 3 4 0 5", "`2x3`"),
        ("1\n0\n3\n2", "`2x2`"),
        ("1 2\n0 3\n\n1 2\n3 0", "could be the goal"),
        ("123804765\n134802765", "could be the goal"),
        ("1 2 0\n3 4 5\n\n6 7 8\n\n1 0\n3 2", "no blank"),
        (
            "1 2\n0 3\n\nThe other one\n\na b c\nd _ e\nf g h",
            "`a` is not",
        ),
        ("1 2 0; 4 5 3", "several rows"),
        ("1 1 0 2 3 NaN 5 6 7 8 1", "`NaN` is not a whole number"),
        ("\"1 2 0\", \"4 5 3\"", "several rows"),
        (
            "1 1 0 2 3 4 5 6 7 8\n#N/A 3 1 2 0 4 5 6 7 8",
            "unlike the first",
        ),
        ("1 2 3; 4 5 6; 7 0 8", "several rows"),
        ("Tiles(board: \"1 2 0; 4 5 3\")", "several rows"),
        ("1 2 3\n4 0 5\ngoal: Spiral", "cannot set `goal`"),
        ("4\n1 2 3\n4 0 6\n7 5 8", "size as 4x4, but 9 numbers"),
        ("2\n1 2\n0 3\n4 5", "size as 2x2, but 6 numbers"),
        ("1 0\nGoal\n0 1\nGoal\n1 0", "this goal has no start"),
        (
            "1\n0\nGoal\n0\n1\n\n1\n0\nGoal\n0\n1\n\n1\n0",
            "this start has no goal",
        ),
        ("1 2\n0 3\n\nAnother: maybe 1 0 3 2", "`Another:`"),
        (
            "Tiles(board: [[1, 0]], goal: Snail)",
            "no goal called `Snail`",
        ),
        ("1 0 2 3 4 5 6 7 8 9 10 11", "12 numbers"),
        ("1 0 2 3 4 5 6 7 8 9 10 11 12 13 15", "15 numbers"),
        (
            "1 1 0 2 3 4 5 6 7 8 1\n2 1 0 3 4 5 6 7 8 2",
            "unlike the first",
        ),
        ("1 2\n3 4", "there is no tile 4"),
        ("1 0\n0 3", "the blank, 0, is repeated"),
        ("1 2 3\n4 0", "row 2 has 2"),
        ("1 2 3\n4 O 5", "`O`"),
        (
            "Tiles(board: [[1, 0]], goal: [[1], [0]])",
            "the goal is 2x1",
        ),
        (
            "Tiles(board: [[1, 2, 3, 4, 5, 6, 7, 8, 0]])",
            "more than 8 columns",
        ),
        ("1 1 0 2 3 4 5 6 7 8\n2 3 1 0 4 5 6 7 8", "unlike the first"),
    ];
    for (file, cause) in cases {
        let error = read(file).unwrap_err().to_string();
        assert!(error.contains(cause), "{file}: {error}");
    }
}

#[test]
fn the_fast_state_refuses_a_board_too_large_for_it() {
    let config = TilesConfig::new((0..5).map(|row| 5 * row..5 * row + 5));
    assert!(
        Tiles::new(&config)
            .unwrap_err()
            .to_string()
            .contains("sized")
    );
}
