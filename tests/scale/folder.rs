//! Resuming from a work folder, and refusing one that cannot be trusted.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use puzzle_search::engines::DiskBfs;
use puzzle_search::{Error, Search, StopReason};
use tempfile::TempDir;

use crate::scale::graph::Graph;

/// Every file under `root`, by its path from there.
pub fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else {
                let name = path.strip_prefix(root).unwrap().to_owned();
                files.insert(name, fs::read(path).unwrap());
            }
        }
    }
    files
}

pub fn layer_file(root: &Path, depth: usize) -> PathBuf {
    let name = format!("layer-{depth:06}");
    root.join(
        contents(root)
            .into_keys()
            .find(|path| path.ends_with(&name))
            .unwrap(),
    )
}

fn new_folder() -> (TempDir, DiskBfs) {
    let folder = TempDir::new().unwrap();
    let engine = DiskBfs::new().work_dir(folder.path());
    (folder, engine)
}

/// Asserts that exploring is refused in those words, and changes nothing.
#[track_caller]
fn assert_refused(graph: &Graph, engine: &DiskBfs, root: &Path, words: &[&str]) {
    let before = contents(root);
    let Err(Error::Invalid(cause)) = Search::new().explore(graph, engine) else {
        panic!("not refused");
    };
    let message = cause.as_str();
    assert!(message.contains(root.to_str().unwrap()), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
    assert!(contents(root) == before, "the folder was changed");
}

#[test]
fn a_search_stopped_again_and_again_ends_as_an_unbroken_one_does() {
    for graph in [
        Graph::directed(5, 20_000, 4),
        Graph::undirected(6, 20_000, 2),
    ] {
        let graph = graph.with_far_goal();
        let (whole_folder, engine) = new_folder();
        let unbroken = Search::new().solve(&graph, &engine).unwrap();

        let (folder, engine) = new_folder();
        let search = Search::new().node_limit(*graph.depths().iter().max().unwrap());
        let mut reports = (0..100).map(|_| search.solve(&graph, &engine).unwrap());
        assert_eq!(
            reports.next().unwrap().stop_reason(),
            Some(StopReason::Nodes)
        );
        let resumed = reports.find(|report| report.is_optimal()).unwrap();
        let [resumed, unbroken] = [&resumed, &unbroken].map(|report| report.solution().unwrap());
        assert_eq!(resumed.moves(), unbroken.moves());
        assert!(contents(folder.path()) == contents(whole_folder.path()));
    }
}

#[test]
fn one_folder_serves_each_search_of_a_puzzle_and_a_rerun_expands_nothing() {
    let mut graph = Graph::undirected(7, 500, 3);
    graph.starts = vec![0, 10, 20];
    let from = |start| {
        Graph {
            starts: vec![start],
            ..graph.clone()
        }
        .fewest_moves()
    };
    let (folder, engine) = new_folder();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    for is_rerun in [false, true] {
        let found = Search::new().explore(&graph, &engine).unwrap();
        let report = Search::new().solve(&graph, &engine).unwrap();
        let each = Search::new().solve_each(&graph, &engine).unwrap();
        assert_eq!(found.depths, graph.depths());
        assert!(!found.farthest.is_empty());
        assert_eq!(report.cost(), graph.fewest_moves());
        let costs: Vec<_> = each.iter().map(|report| report.cost()).collect();
        assert_eq!(costs, [0, 10, 20].map(from));
        assert_eq!(found.stats.expanded + report.stats.expanded == 0, is_rerun);
    }
    assert_eq!(fs::read(folder.path().join("notes.txt")).unwrap(), b"mine");
}

#[test]
fn another_puzzles_folder_is_refused_and_left_as_it_was() {
    let mut graph = Graph::undirected(8, 5000, 3).with_far_goal();
    graph.lists_predecessors = true;
    let (folder, engine) = new_folder();
    Search::new().explore(&graph, &engine).unwrap();

    let words = ["belongs to another puzzle"];
    for other in [
        Graph::undirected(9, 5000, 3),
        Graph {
            starts: vec![1],
            ..graph.clone()
        },
        Graph {
            goals: vec![4000],
            ..graph.clone()
        },
        Graph {
            has_costs: true,
            ..graph.clone()
        },
        Graph {
            width: 5,
            ..graph.clone()
        },
    ] {
        assert_refused(&other, &engine, folder.path(), &words);
    }
    assert_refused(
        &graph,
        &engine.identity("a far wall"),
        folder.path(),
        &words,
    );
}

#[test]
fn a_goal_that_moved_where_no_fingerprint_looks_is_found_where_it_now_is() {
    let mut graph = Graph::undirected(15, 20_000, 2);
    let layers = graph.layers();
    let (_folder, engine) = new_folder();
    for (depth, is_saved) in [(10, false), (8, true), (12, false), (10, true)] {
        graph.goals = vec![*layers[depth].iter().min().unwrap()];
        let report = Search::new().solve(&graph, &engine).unwrap();
        assert!(report.is_optimal());
        assert_eq!(report.cost(), Some(depth as u64));
        assert_eq!(report.stats.expanded == 0, is_saved);
    }
}

/// A line of 400 states, so that the fingerprint's walk ends before a short cut through 400.
fn line_with_a_far_short_cut() -> Graph {
    let mut edges: Vec<_> = (1..400).map(|next| vec![next]).collect();
    edges.extend([vec![], vec![399]]);
    edges[300].push(400);
    Graph {
        goals: vec![399],
        dead_ends: [400].into(),
        ..Graph::new(edges)
    }
}

#[test]
fn a_folder_is_refused_once_a_state_that_it_left_out_is_no_dead_end() {
    let graph = line_with_a_far_short_cut();
    let (folder, engine) = new_folder();
    for expanded in [399, 0] {
        let report = Search::new().solve(&graph, &engine).unwrap();
        assert_eq!(
            (report.cost(), report.stats.expanded),
            (Some(399), expanded)
        );
    }
    let before = contents(folder.path());
    let (mut alive, mut goal) = (graph.clone(), graph);
    alive.dead_ends.clear();
    goal.goals.push(400);
    for changed in [alive, goal] {
        let error = Search::new().solve(&changed, &engine).unwrap_err();
        assert!(error.to_string().contains("other dead ends"), "{error}");
    }
    assert!(contents(folder.path()) == before, "the folder was changed");
}

#[test]
#[cfg(unix)]
fn every_file_gets_the_usual_permissions() {
    let (folder, engine) = new_folder();
    Search::new().explore(&Graph::any(1), &engine).unwrap();
    fs::write(folder.path().join("usual"), "").unwrap();
    let mode = |name: &Path| folder.path().join(name).metadata().unwrap().permissions();
    for name in contents(folder.path()).keys() {
        assert_eq!(mode(name), mode(Path::new("usual")), "{name:?}");
    }
}

#[test]
fn the_order_of_moves_does_not_make_another_puzzle() {
    let mut graph = Graph::directed(10, 500, 5);
    let (_folder, engine) = new_folder();
    Search::new().explore(&graph, &engine).unwrap();
    graph.edges.iter_mut().for_each(|edges| edges.reverse());
    assert_eq!(
        Search::new()
            .explore(&graph, &engine)
            .unwrap()
            .stats
            .expanded,
        0
    );
}

#[test]
fn any_damage_to_a_layer_is_refused_by_name_and_left_as_it_was() {
    let graph = Graph::undirected(11, 60, 2);
    let (folder, engine) = new_folder();
    Search::new().explore(&graph, &engine).unwrap();
    let (root, path) = (folder.path(), layer_file(folder.path(), 2));
    let sound = fs::read(&path).unwrap();

    let mut damaged = vec![
        [&sound[..], b"x"].concat(),
        fs::read(layer_file(root, 1)).unwrap(),
    ];
    for at in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        damaged.extend([flipped, sound[..at].to_vec()]);
    }
    for bytes in damaged {
        fs::write(&path, bytes).unwrap();
        assert_refused(&graph, &engine, root, &["layer-000002 is damaged"]);
    }
    fs::remove_file(&path).unwrap();
    assert_refused(&graph, &engine, root, &["layer-000002 is missing"]);

    // The mend that the message gives.
    for depth in 3..=graph.depths().len() {
        fs::remove_file(layer_file(root, depth)).unwrap();
    }
    assert_eq!(
        Search::new().explore(&graph, &engine).unwrap().depths,
        graph.depths()
    );
}

#[test]
fn a_later_format_or_a_damaged_manifest_is_refused() {
    let graph = Graph::undirected(12, 60, 2);
    let (folder, engine) = new_folder();
    Search::new().explore(&graph, &engine).unwrap();
    let manifest = folder.path().join("puzzle-search.json");
    for (text, words) in [(r#"{"format":2}"#, "is in format 2"), ("{", "damaged")] {
        fs::write(&manifest, text).unwrap();
        assert_refused(&graph, &engine, folder.path(), &[words]);
    }
    fs::remove_file(manifest).unwrap();
    assert_refused(
        &graph,
        &engine,
        folder.path(),
        &["has lost its puzzle-search.json"],
    );
}

#[test]
fn a_locked_folder_is_refused_until_it_is_free() {
    let graph = Graph::undirected(13, 60, 2);
    let (folder, engine) = new_folder();
    Search::new()
        .node_limit(5)
        .explore(&graph, &engine)
        .unwrap();
    let lock = File::open(folder.path().join("process-0/lock")).unwrap();
    lock.lock().unwrap();
    assert_refused(
        &graph,
        &engine,
        folder.path(),
        &["in use by another process"],
    );
    lock.unlock().unwrap();
    assert_eq!(
        Search::new().explore(&graph, &engine).unwrap().depths,
        graph.depths()
    );
}

#[test]
fn a_folder_is_free_after_its_search_while_other_threads_start_programs() {
    let graph = Graph::undirected(14, 20, 2);
    let (_folder, engine) = new_folder();
    let searches = thread::spawn(move || {
        for _ in 0..2000 {
            let found = Search::new().explore(&graph, &engine).unwrap();
            assert_eq!(found.depths, graph.depths());
        }
    });
    while !searches.is_finished() {
        let mut program = Command::new(std::env::current_exe().unwrap());
        program.arg("--list").output().unwrap();
    }
    searches.join().unwrap();
}

#[test]
fn a_file_is_no_work_folder() {
    let (folder, _) = new_folder();
    let file = folder.path().join("board.ron");
    fs::write(&file, "mine").unwrap();
    let engine = DiskBfs::new().work_dir(file);
    assert_refused(
        &Graph::any(0),
        &engine,
        folder.path(),
        &["cannot use", "board.ron"],
    );
}

/// The puzzle of `tests/scale/format-1`, which was stopped after 40 expansions.
fn fixture_puzzle() -> Graph {
    let edges = (0..200).map(|at| vec![(at * 3 + 1) % 200, (at + 7) % 200]);
    Graph {
        width: 5,
        ..Graph::new(edges.collect())
    }
}

/// A copy of one of the folders beside these tests.
pub fn copy_fixture(name: &str, to: &Path) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scale");
    for (name, bytes) in contents(&fixtures.join(name)) {
        let path = to.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn a_folder_in_the_first_format_still_resumes_and_no_rules_id_vouches_for_it() {
    let calls = [None, Some("1".to_owned())].map(|rules_id| {
        let (folder, engine) = new_folder();
        copy_fixture("format-1", folder.path());
        let graph = Graph {
            rules_id,
            ..fixture_puzzle()
        };
        let found = Search::new()
            .explore(&graph, &engine.identity("fixture"))
            .unwrap();
        assert_eq!(found.depths, graph.depths());
        assert_eq!(
            found.stats.expanded,
            graph.depths()[5..].iter().sum::<u64>()
        );
        graph.calls.load(Relaxed)
    });
    let (states, walk) = (fixture_puzzle().depths().iter().sum::<u64>(), 256);
    assert_eq!(calls, [states + walk; 2]);
}

#[test]
fn a_folder_in_the_first_format_is_refused_if_a_move_was_edited_when_the_rules_got_an_id() {
    let layers = fixture_puzzle().layers();
    let far = *layers[layers.len() - 1].iter().min().unwrap();
    let mut unseen_by_the_fingerprint = 0;
    for &near in layers[..5].iter().flatten() {
        let (folder, engine) = new_folder();
        copy_fixture("format-1", folder.path());
        let mut graph = fixture_puzzle();
        graph.rules_id = Some("1".to_owned());
        graph.edges[near as usize].push(far);
        let found = Search::new().explore(&graph, &engine.identity("fixture"));
        let refusal = found.unwrap_err().to_string();
        unseen_by_the_fingerprint += usize::from(refusal.contains("other moves"));
    }
    assert!(unseen_by_the_fingerprint > 0);
}

/// From one top corner of 300 by 80 squares to the other, through a wall with doors in those rows.
fn walled_grid(doors: &[u32]) -> Graph {
    let is_free = |x, y| x < 300 && y < 80 && (x != 280 || doors.contains(&y));
    let edges = (0..300 * 80).map(|node: u32| {
        let (x, y) = (node % 300, node / 300);
        let around = [
            (x + 1, y),
            (x, y + 1),
            (x.wrapping_sub(1), y),
            (x, y.wrapping_sub(1)),
        ];
        let free = around.into_iter().filter(|&(x, y)| is_free(x, y));
        free.map(|(x, y)| y * 300 + x).collect()
    });
    Graph {
        goals: vec![299],
        reversible: true,
        ..Graph::new(edges.collect())
    }
}

#[test]
fn a_door_that_opens_far_from_the_start_gets_the_folder_refused_with_a_way_to_go_on() {
    for ids in [
        [None, None],
        [Some("1"), Some("2")],
        [None, Some("1")],
        [Some("1"), None],
    ] {
        let (mut shut, mut open) = (walled_grid(&[61]), walled_grid(&[61, 38]));
        [shut.rules_id, open.rules_id] = ids.map(|id| id.map(str::to_owned));
        let (folder, engine) = new_folder();
        let engine = engine.identity("the same file");
        assert_eq!(
            Search::new().solve(&shut, &engine).unwrap().cost(),
            Some(421)
        );

        let before = contents(folder.path());
        let Err(Error::Invalid(cause)) = Search::new().solve(&open, &engine) else {
            panic!("not refused");
        };
        let advice = "other moves; choose another folder, or delete layer-000318 and the deeper";
        assert!(cause.contains(advice), "{cause}");
        assert!(contents(folder.path()) == before, "the folder was changed");

        let first = layer_file(folder.path(), 0);
        for depth in 318..=421 {
            fs::remove_file(first.with_file_name(format!("layer-{depth:06}"))).unwrap();
        }
        assert_eq!(
            Search::new().solve(&open, &engine).unwrap().cost(),
            Some(375)
        );
    }
}

#[test]
fn saved_moves_are_played_again_once_unless_the_rules_have_the_same_id() {
    let mut graph = Graph::undirected(16, 30_000, 3);
    let (nodes, walk) = (graph.depths().iter().sum::<u64>(), 256);
    for (made_by, resumed_by, replayed) in [
        (None, None, nodes),
        (None, Some("1"), nodes),
        (Some("1"), Some("2"), nodes),
        (Some("1"), Some("1"), 0),
    ] {
        let (_folder, engine) = new_folder();
        graph.rules_id = made_by.map(str::to_owned);
        Search::new().threads(1).explore(&graph, &engine).unwrap();
        graph.rules_id = resumed_by.map(str::to_owned);
        graph.calls.store(0, Relaxed);
        let search = Search::new().threads(3).node_limit(1);
        let found = search.explore(&graph, &engine).unwrap();
        assert_eq!((found.depths, found.stats.expanded), (graph.depths(), 0));
        assert_eq!(graph.calls.load(Relaxed), walk + replayed);
    }
}

#[test]
#[cfg(feature = "cluster")]
fn a_cluster_checks_its_layers_together() {
    use puzzle_search::engines::ClusterBfs;
    use std::net::TcpListener;

    let folder = TempDir::new().unwrap();
    let explore = |graph: &Graph| {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let hosts = (listeners.each_ref()).map(|it| it.local_addr().unwrap().to_string());
        thread::scope(|scope| {
            let processes = listeners.into_iter().enumerate().map(|(index, listener)| {
                let engine = ClusterBfs::new(&hosts, index).unwrap().listener(listener);
                let engine = engine.token(super::cluster::TOKEN).work_dir(folder.path());
                scope.spawn(move || Search::new().explore(graph, &engine))
            });
            let processes: Vec<_> = processes.collect();
            Vec::from_iter(processes.into_iter().map(|it| it.join().unwrap()))
        })
    };
    let mut graph = Graph::undirected(17, 5000, 3);
    let states = graph.depths().iter().sum();
    // The second search has no digests to go by, and makes each layer again.
    for (rules_id, expanded) in [(Some("1"), states), (None, 0)] {
        graph.rules_id = rules_id.map(str::to_owned);
        for found in explore(&graph) {
            let found = found.unwrap();
            assert_eq!(
                (found.depths, found.stats.expanded),
                (graph.depths(), expanded)
            );
        }
    }
    let before = contents(folder.path());
    let layers = graph.layers();
    let [near, far] = [4, layers.len() - 1].map(|depth| *layers[depth].iter().min().unwrap());
    graph.edges[near as usize].push(far);
    graph.edges[far as usize].push(near);
    let errors = explore(&graph)
        .into_iter()
        .map(|it| it.unwrap_err().to_string());
    assert!(errors.collect::<String>().contains("other moves"));
    assert!(contents(folder.path()) == before, "the folder was changed");
}
