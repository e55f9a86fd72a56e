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
        read("1 0 2 3\n2 1 0 3").unwrap(),
        ["1 ./2 3 > . 1/2 3", "2 1/. 3 > . 1/2 3"]
    );
    assert_eq!(read("1 2 3 0 4").unwrap(), ["1 2 3 . 4 > 1 2 3 4 ."]);
}

#[test]
fn grids_apart_by_blank_lines_are_separate_boards() {
    assert_eq!(read("1 2\n0 3\n\n1 0\n3 2").unwrap().len(), 2);
}

#[test]
fn a_list_has_the_blank_first_in_its_goal_numbered_or_not() {
    let expected = [
        "1 . 2/3 4 5/6 7 8 > . 1 2/3 4 5/6 7 8",
        "3 1 2/. 4 5/6 7 8 > . 1 2/3 4 5/6 7 8",
    ];
    let files = [
        "1 0 2 3 4 5 6 7 8\n3 1 2 0 4 5 6 7 8",
        "id\ttiles\n1\t1 0 2 3 4 5 6 7 8\n2\t3 1 2 0 4 5 6 7 8\n",
        "1. 1 0 2 3 4 5 6 7 8\n\n2. 3 1 2 0 4 5 6 7 8",
    ];
    for file in files {
        assert_eq!(read(file).unwrap(), expected, "{file}");
    }
}

#[test]
fn a_wrong_board_is_refused_with_its_cause() {
    let cases = [
        ("1 2\n2 0", "tile 2 is repeated; tile 3 is missing"),
        ("1 2 0; 4 5 3", "several rows"),
        ("1 2 3; 4 5 6; 7 0 8", "several rows"),
        ("Tiles(board: \"1 2 0; 4 5 3\")", "several rows"),
        ("1 2 3\n4 0 5\ngoal:\n0 1 2\n3 4 5", "cannot set `goal`"),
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
        ("1 1 0 2 3 4 5 6 7 8 1", "11 numbers"),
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
