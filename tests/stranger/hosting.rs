//! A search does no harm to the program that calls it, which has installed nothing.

use std::cell::Cell;
use std::time::Duration;

use puzzle_search::engines::*;
use puzzle_search::{Puzzle, Search, StopReason};

use crate::problems::Unweighted;

type Counters = Vec<Vec<u32>>;

/// Twenty counters, each in a block of its own, that must all come to `goal`. The estimate is weak.
fn counters(goal: u32) -> impl Puzzle<State = Counters> {
    let count_up = |counters: &Counters| {
        let raised = |place: usize| {
            let mut next = counters.clone();
            next[place][0] += 1;
            next
        };
        Vec::from_iter((0..counters.len()).map(raised))
    };
    let left =
        move |counters: &Counters| -> u32 { counters.iter().map(|it| it[0].abs_diff(goal)).sum() };
    Unweighted::new(vec![vec![0]; 20], count_up, move |it| left(it) == 0)
        .guided_by(move |it| left(it) as i32 / 2)
        .problem()
}

#[test]
#[ignore = "it fills gigabytes"]
fn long_auto_keeps_time_to_find_some_solution_after_freeing_states_that_own_memory() {
    let search = Search::new().time_limit(Duration::from_secs(10));
    let report = search.solve(&counters(2), &Auto).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Time));
    assert_eq!(report.best.map(|best| best.cost()), Some(40));
}

#[test]
fn searches_on_a_thread_of_rayon_never_run_inside_one_another() {
    thread_local!(static IS_SEARCHING: Cell<bool> = const { Cell::new(false) });
    // Three counters share a number, 13 bits apart.
    let step = |at: &u32| vec![at + 1, at + (1 << 13), at + (1 << 26)];
    let mut parts = Unweighted::new(0, step, |at| at >> 26 == 3);
    parts.starts = Vec::from_iter((0..5000).map(|at| at + ((5000 - at) << 13)));
    let problem = parts.problem();
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(1).build();
    pool.unwrap().scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|_| {
                assert!(!IS_SEARCHING.replace(true));
                let report = Search::new().threads(2).solve(&problem, &Bfs).unwrap();
                assert_eq!(report.cost(), Some(3));
                IS_SEARCHING.set(false);
            });
        }
    });
}

#[cfg(target_os = "linux")]
mod memory {
    use std::process::Command;
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::Relaxed;
    use std::sync::{Barrier, Once};

    use puzzle_search::Problem;

    use super::*;

    /// Runs `test` in a process of its own, after the shell command `setup`. What states hold is
    /// learnt from the size of the process, so a test of it must not share one.
    fn alone(setup: &str, test: impl FnOnce()) {
        if std::env::var_os("TEST_IS_ALONE").is_some() {
            return test();
        }
        let output = Command::new("sh")
            .args(["-c", &format!("{setup}; exec \"$0\" --exact \"$1\"")])
            .arg(std::env::current_exe().unwrap())
            .arg(std::thread::current().name().unwrap())
            .env("TEST_IS_ALONE", "yes")
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("1 passed"), "{printed} {output:?}");
    }

    fn peak_resident_mebibytes() -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let mut words = status.split_whitespace().skip_while(|&it| it != "VmHWM:");
        words.nth(1).unwrap().parse::<u64>().unwrap() / 1024
    }

    #[test]
    fn a_limit_covers_what_states_hold_on_the_heap() {
        alone("true", || {
            let before = peak_resident_mebibytes();
            let search = Search::new().memory_limit(64 << 20);
            let engines: [&dyn DynEngine<_>; 4] = [&AStar, &Bfs, &Dfs, &PathfindingBfs];
            for engine in engines {
                let report = search.solve(&counters(100), engine).unwrap();
                assert_eq!(report.stop_reason(), Some(StopReason::Memory));
                let grown = peak_resident_mebibytes() - before;
                assert!((48..80).contains(&grown), "{}: {grown} MiB", report.engine);
            }
        });
    }

    #[test]
    fn a_compact_state_takes_its_bytes_and_little_more() {
        alone("true", || {
            let grow = |row: &Vec<u8>| [0, 1].map(|digit| [&row[..], &[digit]].concat());
            let rows = Problem::new(Vec::new(), grow, |_| false).one_way();
            let search = Search::new().depth_limit(15).threads(1);
            let found = search.explore(&rows.compact(), &Bfs).unwrap();
            assert_eq!(found.depths, Vec::from_iter((0..=15).map(|it| 1 << it)));
            let peak = found.stats.peak_bytes;
            assert!(peak < 3 << 20, "{peak}");
        });
    }

    #[test]
    fn with_no_limit_given_a_search_stops_before_the_address_space_is_used_up() {
        alone("ulimit -v 400000", || {
            let report = Search::new().solve(&counters(100), &Bfs).unwrap();
            assert_eq!(report.stop_reason(), Some(StopReason::Memory));
        });
    }

    #[test]
    fn a_limit_does_not_count_what_the_programs_other_threads_take() {
        alone("true", || {
            let has_taken = AtomicBool::new(false);
            let step = |count: &Counters| {
                if count[0][0] == 10 && !has_taken.swap(true, Relaxed) {
                    // Small blocks, since the system may back a large one with huge pages.
                    let take = || Vec::from_iter((0..64_000).map(|_| vec![1_u8; 1000])).leak();
                    std::thread::spawn(take).join().unwrap();
                }
                std::thread::sleep(Duration::from_millis(2));
                vec![vec![vec![count[0][0] + 1]]]
            };
            let problem = Unweighted::new(vec![vec![0]], step, |count| count[0][0] == 30).problem();
            let report = Search::new().memory_limit(32 << 20).solve(&problem, &Bfs);
            assert_eq!(report.unwrap().cost(), Some(30));
        });
    }

    #[test]
    fn a_limit_does_not_count_the_stores_of_a_search_on_another_thread() {
        alone("true", || {
            // The other search begins and grows during one step of ours, and ends after ours.
            let turn = Barrier::new(2);
            let take_turn = || {
                turn.wait();
                turn.wait();
            };
            let (grows, waits) = (Once::new(), Once::new());
            let other = || {
                let step = |&node: &[u64; 32]| {
                    if node[0] == 200_000 {
                        waits.call_once(take_turn);
                    }
                    [[node[0] + 1; 32]]
                };
                let problem = Problem::new([0; 32], step, |node| node[0] > 200_000);
                turn.wait();
                Search::new().threads(1).solve(&problem, &Dijkstra).unwrap()
            };
            let step = |count: &Counters| {
                if count[0][0] == 10 {
                    grows.call_once(take_turn);
                }
                std::thread::sleep(Duration::from_millis(2));
                vec![vec![vec![count[0][0] + 1]]]
            };
            let problem = Unweighted::new(vec![vec![0]], step, |count| count[0][0] == 30).problem();
            let (own, other) = std::thread::scope(|scope| {
                let other = scope.spawn(other);
                let own = Search::new().memory_limit(16 << 20).solve(&problem, &Bfs);
                turn.wait();
                (own.unwrap(), other.join().unwrap())
            });
            assert!(other.stats.peak_bytes > 48 << 20);
            assert_eq!(own.cost(), Some(30));
        });
    }
}
