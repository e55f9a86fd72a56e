use std::fs;
use std::path::{Path, PathBuf};

use puzzle_search::abstraction::Pattern;
use puzzle_search::engines::AStar;
use puzzle_search::tables::Cache;
use puzzle_search::{Cost, Search};

use crate::tables::support::{Graph, Planned, Sandbox, estimates, estimates_after};

/// The saved fixture is this graph's table, so the graph must never change.
fn staircase() -> Graph {
    Graph::chain(600, |node| (node % 3) as u32)
}

fn assert_right(search: &Search, graph: &Graph) {
    let distances = graph.distances();
    let expected: Vec<Cost> = (0..distances.len() as u64)
        .map(|node| distances[&node])
        .collect();
    assert_eq!(estimates(search, graph).0, expected);
}

fn only_file(sandbox: &Sandbox) -> PathBuf {
    let tables = sandbox.cache().list().unwrap();
    assert_eq!(tables.len(), 1);
    assert_eq!(fs::read_dir(sandbox.folder()).unwrap().count(), 1);
    tables[0].path.clone()
}

fn filled() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_right(&sandbox.tables(), &staircase());
    assert!(sandbox.notes().starts_with("building"));
    sandbox
}

#[test]
fn a_table_is_built_once_and_then_comes_from_memory_or_its_file() {
    let first = filled();
    for sandbox in [&first, &Sandbox::copy_of(first.folder())] {
        assert_right(&sandbox.tables(), &staircase());
        assert_eq!(sandbox.notes(), "");
    }
}

#[test]
fn a_table_saved_in_the_first_format_still_opens() {
    let saved = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tables/format-1");
    let sandbox = Sandbox::copy_of(&saved);
    assert_right(&sandbox.tables(), &staircase());
    assert_eq!(sandbox.notes(), "");
}

#[test]
fn a_damaged_or_foreign_file_is_rebuilt_with_a_warning() {
    let source = filled();
    let sound = fs::read(only_file(&source)).unwrap();
    let other = Sandbox::new();
    assert_right(&other.tables(), &Graph::chain(600, |_| 1));
    let foreign = fs::read(only_file(&other)).unwrap();
    let cut = [0, 7, 128, sound.len() - 1].map(|length| sound[..length].to_vec());
    let flipped = (0..48).chain([127, 128, 500, sound.len() - 1]).map(|at| {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x10;
        bytes
    });
    let whole = [
        foreign,
        [&sound[..], b"!"].concat(),
        vec![0xFF; sound.len()],
    ];
    for bytes in cut.into_iter().chain(flipped).chain(whole) {
        let sandbox = Sandbox::copy_of(source.folder());
        fs::write(only_file(&sandbox), bytes).unwrap();
        assert_right(&sandbox.tables(), &staircase());
        assert!(sandbox.notes().contains("is being rebuilt"));
        assert_eq!(fs::read(only_file(&sandbox)).unwrap(), sound);
    }
}

#[test]
fn a_large_table_is_read_and_checked_on_several_threads() {
    // Few entries are used, so it is soon built. They take 32 bits, and lie all over the file.
    const SPACING: u64 = 6600;
    let graph = Graph::chain(1000, |_| 1 << 22);
    let puzzle = Planned::new(graph.clone(), |plan| {
        let pattern = Pattern::new("sparse", (), graph.clone());
        let table = plan.table(pattern.merged(1000 * SPACING, |rank| rank * SPACING));
        plan.sum(move |node, sum| sum.add(table, node * SPACING));
    });
    let notes_of = |sandbox: &Sandbox, threads| {
        let found = estimates(&sandbox.tables().threads(threads), &puzzle).0;
        assert!(found.into_iter().eq((0..1000).map(|node| node << 22)));
        sandbox.notes()
    };
    let source = Sandbox::new();
    assert!(notes_of(&source, 1).starts_with("building"));
    let mut bytes = fs::read(only_file(&source)).unwrap();
    assert!(bytes.len() > 24 << 20, "enough for three threads");
    for threads in [1, 2, 4] {
        assert_eq!(notes_of(&Sandbox::copy_of(source.folder()), threads), "");
    }

    let damaged = Sandbox::copy_of(source.folder());
    bytes[9 << 20] ^= 1;
    fs::write(only_file(&damaged), bytes).unwrap();
    assert!(notes_of(&damaged, 4).contains("fails its checksum"));
}

#[test]
fn a_file_truncated_between_two_searches_is_rebuilt() {
    let sandbox = Sandbox::copy_of(filled().folder());
    assert_right(&sandbox.tables(), &staircase());
    fs::write(only_file(&sandbox), b"").unwrap();
    assert_right(&sandbox.tables(), &staircase());
    assert!(sandbox.notes().contains("is being rebuilt"));
}

#[test]
fn writing_over_a_file_during_a_search_changes_no_estimate() {
    let graph = Graph::chain(8000, |_| 1);
    let source = Sandbox::new();
    let expected = estimates(&source.tables(), &graph);
    let length = fs::read(only_file(&source)).unwrap().len();
    for backup in [vec![], vec![0xFF; length]] {
        let sandbox = Sandbox::copy_of(source.folder());
        let path = only_file(&sandbox);
        let restore = || fs::write(&path, &backup).unwrap();
        assert!(estimates_after(&restore, &sandbox.tables(), &graph) == expected);
        assert_eq!(sandbox.notes(), "", "the table came from its file");
    }
}

#[test]
fn a_table_gets_the_usual_permissions() {
    let sandbox = filled();
    let (table, usual) = (only_file(&sandbox), sandbox.folder().join("usual"));
    fs::write(&usual, "").unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions();
    assert_eq!(mode(&table), mode(&usual));
}

#[test]
fn an_edit_to_the_rules_that_the_author_does_not_declare_gets_a_new_table() {
    let before = filled();
    let after = Sandbox::copy_of(before.folder());
    // The one move that changes is as far from the goal as can be.
    let edited = Graph::chain(600, |node| if node == 599 { 0 } else { (node % 3) as u32 });
    assert_right(&after.tables(), &edited);
    assert_eq!(after.cache().list().unwrap().len(), 2);
}

#[test]
fn instances_whose_patterns_differ_far_from_the_goal_never_share_a_table() {
    // The first difference is within the states that a key digests, and the second is beyond them.
    for (nodes, odd_one) in [(600, 599), (40_000, 30_000)] {
        let sandbox = Sandbox::new();
        for cost in [5, 0, 5] {
            let graph = Graph::chain(nodes, |node| if node == odd_one { cost } else { 1 });
            assert_right(&sandbox.tables(), &graph);
        }
    }
}

#[test]
fn declared_rules_tell_tables_apart() {
    let sandbox = Sandbox::new();
    for version in [1, 2, 1] {
        let puzzle = Planned::new(staircase(), |plan| {
            let table = plan.table(Pattern::new("stairs", version, staircase()));
            plan.sum(move |&node, sum| sum.add(table, node));
        });
        sandbox.tables().solve(&puzzle, &AStar).unwrap();
    }
    assert_eq!(sandbox.cache().list().unwrap().len(), 2);
}

#[test]
fn a_folder_that_cannot_be_written_only_costs_the_saving() {
    let sandbox = Sandbox::new();
    let file = sandbox.folder().join("file");
    fs::write(&file, "in the way").unwrap();
    let search = sandbox.tables().cache_dir(file.join("cache"));
    assert_right(&search, &staircase());
    assert!(sandbox.notes().contains("cannot write to"));
    assert_right(&search, &staircase());
    assert_eq!(sandbox.notes(), "", "the process keeps the table");
}

#[test]
fn builders_that_race_leave_one_sound_file() {
    let (sandbox, graph) = (Sandbox::new(), Graph::chain(30_000, |_| 1));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_right(&sandbox.tables(), &graph));
        }
    });
    only_file(&sandbox);
    let later = Sandbox::copy_of(sandbox.folder());
    assert_right(&later.tables(), &graph);
    assert_eq!(later.notes(), "");
}

#[test]
fn clearing_removes_tables_and_their_leavings_and_nothing_else() {
    let sandbox = filled();
    let table = fs::read(only_file(&sandbox)).unwrap();
    let key = "a".repeat(32);
    let write = |name: &str, bytes: &[u8]| fs::write(sandbox.folder().join(name), bytes).unwrap();
    write(&format!("{key}-x1y2z3.partial"), &table[..200]);
    // The rest are the user's.
    write("backup.table", &table);
    write("notes.txt", b"text");
    write(&format!("{key}.table"), b"a table of my own");
    write(&format!("{key}-download.partial"), &[7; 500]);
    write(&format!("{key}.partial"), b"");
    let listed = sandbox.cache().list().unwrap();
    let names: Vec<_> = listed.iter().map(|table| table.name.as_deref()).collect();
    assert_eq!(names, [None, Some("graph")]);
    assert_eq!(sandbox.cache().clear().unwrap(), listed);
    assert_eq!(fs::read_dir(sandbox.folder()).unwrap().count(), 5);
    assert_eq!(
        Cache::new(sandbox.folder().join("absent")).clear().unwrap(),
        []
    );
}
