//! `cluster-bfs` through the library, with a thread for each process, over 127.0.0.1.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use puzzle_search::engines::{ClusterBfs, DiskBfs};
use puzzle_search::{Error, Exploration, Packing, Search, StopReason};
use tempfile::TempDir;

use crate::scale::folder::{contents, layer_file};
use crate::scale::graph::Graph;
use crate::scale::symmetry::{classes, reduced};

pub const TOKEN: &str = "a secret that is long enough to be a token";

fn cluster(size: usize) -> (Vec<String>, Vec<ClusterBfs>) {
    let listeners: Vec<_> = (0..size)
        .map(|_| TcpListener::bind("127.0.0.1:0").unwrap())
        .collect();
    let address = |listener: &TcpListener| listener.local_addr().unwrap().to_string();
    let hosts: Vec<_> = listeners.iter().map(address).collect();
    // With no token, the engine would keep a secret in the home folder of whoever runs the tests.
    let member = |(index, listener)| {
        let engine = ClusterBfs::new(&hosts, index).unwrap();
        engine.listener(listener).token(TOKEN)
    };
    let engines = listeners.into_iter().enumerate().map(member).collect();
    (hosts, engines)
}

/// Runs every process at once, each with its index and its engine.
fn together<T: Send>(
    engines: &[ClusterBfs],
    run: impl Fn(usize, ClusterBfs) -> T + Sync,
) -> Vec<T> {
    let run = &run;
    thread::scope(|scope| {
        let spawn = |(index, engine)| scope.spawn(move || run(index, engine));
        let threads: Vec<_> = engines.iter().cloned().enumerate().map(spawn).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
fn every_process_gets_the_naive_answers_and_the_moves_of_one_process() {
    for seed in 0..21 {
        let graph = Graph::any(seed);
        let alone = Search::new().solve(&graph, &DiskBfs::new()).unwrap();
        together(&cluster(1 + seed as usize % 4).1, |_, engine| {
            let found = Search::new().explore(&graph, &engine).unwrap();
            assert_eq!(found.depths, graph.depths(), "seed {seed}");
            assert_eq!(found.stats.expanded, found.states());
            let report = Search::new().solve(&graph, &engine).unwrap();
            assert_eq!(report.cost(), graph.fewest_moves(), "seed {seed}");
            let moves = [&report, &alone].map(|report| report.solution().map(|path| path.moves()));
            assert_eq!(moves[0], moves[1], "seed {seed}");
            assert_eq!(report.stats.generated, alone.stats.generated);
        });
    }
}

#[test]
fn large_layers_cross_on_several_threads_and_are_shared_evenly() {
    let graph = Graph {
        width: 9,
        ..Graph::directed(1, 200_000, 10)
    };
    let (depths, folder) = (graph.depths(), TempDir::new().unwrap());
    together(&cluster(3).1, |_, engine| {
        let found = Search::new()
            .threads(2)
            .explore(&graph, &engine.work_dir(folder.path()));
        assert_eq!(found.unwrap().depths, depths);
    });
    let size = |process| {
        contents(&folder.path().join(process))
            .values()
            .map(Vec::len)
            .sum()
    };
    let sizes: [usize; 3] = ["process-0", "process-1", "process-2"].map(size);
    assert!(
        sizes
            .iter()
            .all(|size| size * 100 < sizes.iter().sum::<usize>() * 35)
    );
}

#[test]
fn a_cluster_counts_classes_keeps_a_depth_limit_and_refuses_a_plain_peer() {
    let graph = Graph::directed(11, 3000, 3).mirrored();
    together(&cluster(3).1, |index, engine| {
        let found = reduced().explore(&graph, &engine).unwrap();
        assert_eq!(found.depths, graph.depths());
        assert_eq!(found.classes, Some(classes(&graph)));
        assert_eq!(found.stats.expanded, classes(&graph));

        let found = reduced().depth_limit(4).explore(&graph, &engine).unwrap();
        assert_eq!(found.depths, graph.depths()[..5]);
        assert_eq!(found.stopped, Some(StopReason::Depth));

        let search = if index == 1 { Search::new() } else { reduced() };
        let error = search.explore(&graph, &engine).unwrap_err();
        assert!(error.to_string().contains("symmetry"), "{error}");
    });
}

#[test]
fn a_cluster_resumes_from_the_last_layer_that_all_finished() {
    let graph = Graph::directed(2, 3000, 5);
    let depths = graph.depths();
    let folder = TempDir::new().unwrap();
    let explore = |size, search: Search| {
        together(&cluster(size).1, |_, engine| {
            search.explore(&graph, &engine.work_dir(folder.path()))
        })
    };
    for found in explore(2, Search::new().node_limit(depths[..6].iter().sum())) {
        let found = found.unwrap();
        assert_eq!(
            (&found.depths[..], found.stopped),
            (&depths[..7], Some(StopReason::Nodes))
        );
    }
    for refused in explore(3, Search::new()) {
        assert!(
            refused
                .unwrap_err()
                .to_string()
                .contains("split between 2 processes, not 3")
        );
    }
    std::fs::remove_file(layer_file(&folder.path().join("process-1"), 6)).unwrap();
    for found in explore(2, Search::new()) {
        let found = found.unwrap();
        assert_eq!(found.depths, depths);
        assert_eq!(found.stats.expanded, depths[5..].iter().sum::<u64>());
    }
}

#[test]
fn a_limit_in_one_process_stops_them_all() {
    let graph = Graph::undirected(3, 3000, 3).with_far_goal();
    together(&cluster(3).1, |index, engine| {
        let search = Search::new().memory_limit(if index == 2 { 1000 } else { 1 << 30 });
        let report = search.solve(&graph, &engine).unwrap();
        assert_eq!(report.stop_reason(), Some(StopReason::Memory));
        // They are still in step.
        assert_eq!(
            Search::new().solve(&graph, &engine).unwrap().cost(),
            graph.fewest_moves()
        );
    });
}

#[test]
fn a_time_limit_binds_before_the_first_expansion() {
    let graph = Graph {
        trap: Some(0),
        ..Graph::undirected(8, 100, 3)
    };
    together(&cluster(2).1, |_, engine| {
        let search = Search::new().time_limit(Duration::ZERO);
        let found = search.explore(&graph, &engine).unwrap();
        assert_eq!(found.stopped, Some(StopReason::Time));
    });
}

#[test]
fn a_process_that_is_busy_between_searches_is_waited_for() {
    const TIMEOUT: Duration = Duration::from_secs(2);
    let graph = Graph::undirected(9, 100, 3);
    together(&cluster(2).1, |index, engine| {
        let engine = engine.timeout(TIMEOUT);
        let explore = || Search::new().time_limit(TIMEOUT).explore(&graph, &engine);
        assert_eq!(explore().unwrap().depths, graph.depths());
        if index == 0 {
            // Longer than a silence and a new attempt to join would last together.
            thread::sleep(TIMEOUT * 5 / 2);
        }
        assert_eq!(explore().unwrap().depths, graph.depths());
    });
}

#[test]
fn a_process_may_come_back_with_a_new_engine_for_each_search() {
    let graph = Graph::undirected(10, 100, 3);
    together(&cluster(3).1, |index, mut engine| {
        for _ in 0..5 {
            if index == 1 {
                engine = engine.token(TOKEN);
            }
            let found = Search::new().explore(&graph, &engine).unwrap();
            assert_eq!(found.depths, graph.depths());
        }
    });
}

#[test]
fn a_puzzle_that_panics_in_one_process_ends_the_others() {
    let graph = Graph::directed(4, 3000, 5).with_far_goal();
    let graph = Graph {
        trap: Some(graph.goals[0]),
        ..graph
    };
    let results = together(&cluster(2).1, |_, engine| {
        thread::scope(|scope| {
            scope
                .spawn(|| Search::new().explore(&graph, &engine))
                .join()
                .ok()
        })
    });
    let survivors: Vec<_> = results.into_iter().flatten().collect();
    assert!(
        matches!(&survivors[..], [Err(Error::Environment(fault))] if fault.contains("panicked"))
    );
}

#[test]
fn peers_that_differ_in_puzzle_search_or_threads_are_refused_by_name() {
    let graph = Graph::undirected(5, 100, 3);
    let other = Graph::undirected(6, 100, 3);
    for words in [
        "another puzzle",
        "holds another",
        "another search",
        "thread count",
    ] {
        let (hosts, engines) = cluster(3);
        let errors = together(&engines, |index, engine| {
            let search = Search::new().threads(1);
            match (index, words) {
                (1, "another puzzle") => search.explore(&other, &engine).err(),
                (1, "holds another") => {
                    search.explore(&graph, &engine.identity("a far wall")).err()
                }
                (1, "another search") => search.solve(&graph, &engine).err(),
                (1, _) => search.threads(2).explore(&graph, &engine).err(),
                _ => search.explore(&graph, &engine).err(),
            }
        });
        for (index, error) in errors.into_iter().enumerate() {
            let Some(Error::Invalid(cause)) = error else {
                panic!("{error:?}")
            };
            let message = cause.as_str();
            assert!(message.contains(words), "{message}");
            assert!(index == 1 || message.contains(&hosts[1]), "{message}");
        }
    }
}

#[test]
fn strays_and_a_wrong_token_are_dropped_and_the_run_goes_on() {
    let graph = Graph::undirected(7, 500, 3);
    let (hosts, engines) = cluster(2);
    let _silent = TcpStream::connect(&hosts[0]).unwrap();
    drop(TcpStream::connect(&hosts[0]).unwrap());
    let mut chatty = TcpStream::connect(&hosts[0]).unwrap();
    chatty
        .write_all(b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        .unwrap();
    together(&engines, |index, engine| {
        if index == 1 {
            let wrong = "a guess that is long enough to be a token";
            let refused = Search::new().explore(&graph, &engine.clone().token(wrong));
            assert!(refused.unwrap_err().to_string().contains("another token"));
        }
        let found = Search::new().explore(&graph, &engine.token(TOKEN));
        assert_eq!(found.unwrap().depths, graph.depths());
    });
}

type Explored = Result<Exploration<u32>, Error>;

/// Copies bytes until either socket ends, and returns them. The one at `altered` gets a wrong bit.
fn relay(mut from: &TcpStream, mut to: &TcpStream, altered: Option<usize>) -> Vec<u8> {
    let mut heard = Vec::new();
    let mut buffer = [0; 4096];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let start = heard.len();
        heard.extend(&buffer[..count]);
        if let Some(byte) = altered.and_then(|at| heard[start..].get_mut(at.checked_sub(start)?)) {
            *byte ^= 0x40;
        }
        if to.write_all(&heard[start..]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Write);
    heard
}

/// Explores in two processes that meet through a relay. Returns, for each, its result and all
/// that was sent to it. `altered` says which of those bytes to change.
fn explore_through_a_relay(
    graph: &Graph,
    altered: [Option<usize>; 2],
    timeout: Duration,
) -> (Vec<Explored>, [Vec<u8>; 2]) {
    let [first, second, middle] = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let target = first.local_addr().unwrap();
    let hosts = [&middle, &second].map(|listener| listener.local_addr().unwrap().to_string());
    let engines = [(0, first), (1, second)].map(|(index, listener)| {
        let engine = ClusterBfs::new(&hosts, index).unwrap().listener(listener);
        engine.token(TOKEN).timeout(timeout)
    });
    thread::scope(|scope| {
        let relaying = scope.spawn(|| {
            let (caller, _) = middle.accept().unwrap();
            let callee = TcpStream::connect(target).unwrap();
            thread::scope(|scope| {
                let answers = scope.spawn(|| relay(&callee, &caller, altered[1]));
                [relay(&caller, &callee, altered[0]), answers.join().unwrap()]
            })
        });
        let results = together(&engines, |_, engine| Search::new().explore(graph, &engine));
        drop(engines);
        (results, relaying.join().unwrap())
    })
}

#[test]
fn neither_a_state_nor_the_token_can_be_read_on_the_way() {
    let graph = Graph {
        width: 70,
        ..Graph::undirected(12, 3000, 3)
    };
    let (results, heard) = explore_through_a_relay(&graph, [None; 2], Duration::from_secs(60));
    for found in results {
        assert_eq!(found.unwrap().depths, graph.depths());
    }
    for heard in heard {
        let pieces: HashSet<_> = heard.windows(8).collect();
        // Only ciphertext goes on for so long without repeating itself.
        assert!(heard.len() > 50_000 && pieces.len() == heard.windows(8).len());
        let is_shown = |secret: &[u8]| secret.windows(8).any(|piece| pieces.contains(piece));
        assert!(!is_shown(TOKEN.as_bytes()));
        for node in 1..3000 {
            let mut packed = [0; 70];
            graph.pack(&node, &mut packed);
            assert!(!is_shown(&packed), "{node}");
        }
    }
    let engine = ClusterBfs::default().token(TOKEN);
    assert!(format!("{engine:?}").contains("token: Secret,"));
}

#[test]
fn a_byte_that_is_altered_on_the_way_gives_an_error_and_never_an_answer() {
    let graph = &Graph {
        width: 70,
        ..Graph::undirected(12, 3000, 3)
    };
    // In the greeting, the handshake, the first frame's length and its content, and the search.
    let places = [3, 20, 60, 64, 65, 100, 1_000, 20_000, 50_000];
    thread::scope(|scope| {
        for (at, victim) in places.into_iter().flat_map(|at| [(at, 0), (at, 1)]) {
            scope.spawn(move || {
                let altered = [0, 1].map(|process| (process == victim).then_some(at));
                let has_joined = at >= 1_000;
                let timeout = Duration::from_secs(if has_joined { 60 } else { 2 });
                let (results, _) = explore_through_a_relay(graph, altered, timeout);
                let errors = Vec::from_iter(results.into_iter().map(Result::unwrap_err));
                let names_the_cause = errors[victim].to_string().contains("altered on the way");
                assert!(names_the_cause || !has_joined, "byte {at}: {errors:?}");
            });
        }
    });
}

#[test]
fn a_token_that_is_short_enough_to_guess_is_refused() {
    let explore = |length| {
        let engine = ClusterBfs::default().token(&TOKEN[..length]);
        Search::new().explore(&Graph::any(0), &engine)
    };
    for length in [1, 31] {
        let error = explore(length).unwrap_err();
        assert!(error.to_string().contains("openssl rand"), "{error}");
    }
    assert_eq!(explore(32).unwrap().depths, Graph::any(0).depths());
}

#[test]
fn a_missing_peer_is_named_when_the_time_is_up() {
    let (hosts, engines) = cluster(3);
    together(&engines[..2], |_, engine| {
        let engine = engine.timeout(Duration::from_secs(1));
        let error = Search::new().explore(&Graph::any(0), &engine).unwrap_err();
        let message = format!("process 2 ({}) did not join within 1s", hosts[2]);
        assert_eq!(error, Error::environment(message));
    });
}

#[test]
fn any_host_off_loopback_needs_a_token() {
    // Process 0 calls nobody, so even a broken guard would not look the name up.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hosts = [
        listener.local_addr().unwrap().to_string(),
        "peer.invalid:7000".into(),
    ];
    let engine = ClusterBfs::new(hosts, 0).unwrap().listener(listener);
    for engine in [engine.clone(), engine.token("")] {
        let error = Search::new().explore(&Graph::any(0), &engine).unwrap_err();
        assert!(
            matches!(&error, Error::Invalid(fault) if fault.contains("needs a token")),
            "{error}"
        );
    }
}

#[test]
fn a_bad_list_of_hosts_is_refused() {
    for (hosts, process, words) in [
        (&["127.0.0.1"][..], 0, "host:port"),
        (&["127.0.0.1:0"], 0, "host:port"),
        (&["127.0.0.1:70000"], 0, "host:port"),
        (&["127.0.0.1:7000", "127.0.0.1:7000"], 0, "listed twice"),
        (&["127.0.0.1:7000"], 1, "no process 1"),
        (&[], 0, "no process 0"),
    ] {
        let error = ClusterBfs::new(hosts, process).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
