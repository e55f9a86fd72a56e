//! Limits, cancelling, progress and panics, on every engine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, ThreadId};
use std::time::Duration;

use puzzle_search::engines::*;
use puzzle_search::{Backward, Cancel, Puzzle, Reversed, Search, StopReason};

use crate::engines::every_engine;

/// Infinite in both directions, and unsolvable: every move keeps the parity of the sum.
#[derive(Default)]
struct Lattice {
    /// Panics on any thread but this one.
    only_thread: Option<ThreadId>,
    /// Sleeps once, so that progress is surely shown.
    is_drowsy: AtomicBool,
}

impl Puzzle for Lattice {
    type State = [i32; 4];
    type Move = (usize, i32);

    fn starts(&self) -> impl IntoIterator<Item = [i32; 4]> {
        [[0; 4]]
    }

    fn successors(&self, point: &[i32; 4], mut visit: impl FnMut(Self::Move, [i32; 4])) {
        assert!(
            self.only_thread
                .is_none_or(|id| id == thread::current().id()),
            "a plug-in's bug"
        );
        if self.is_drowsy.load(Relaxed) && self.is_drowsy.swap(false, Relaxed) {
            thread::sleep(Duration::from_millis(110));
        }
        for axis in 0..4 {
            for step in [-2, 2] {
                let mut next = *point;
                next[axis] += step;
                visit((axis, step), next);
            }
        }
    }

    fn is_goal(&self, point: &[i32; 4]) -> bool {
        *point == [1, 0, 0, 0]
    }

    fn backward(&self) -> Option<impl Backward<[i32; 4]>> {
        Some(Reversed::new(self, [[1, 0, 0, 0]]))
    }
}

fn assert_stops(search: &Search, engine: &dyn DynEngine<Lattice>, reason: StopReason) {
    let report = search.solve(&Lattice::default(), engine).unwrap();
    assert_eq!(report.stop_reason(), Some(reason), "{}", report.engine);
    assert!(!report.is_optimal() && !report.is_unsolvable());
    if engine.describe().explores {
        let explored = search.explore(&Lattice::default(), engine).unwrap();
        assert_eq!(explored.stopped, Some(reason));
        // The points of a four-dimensional lattice at distance d.
        let shells = (0..).map(|d: u64| if d == 0 { 1 } else { 8 * d * (d * d + 2) / 3 });
        assert!(
            explored
                .depths
                .iter()
                .copied()
                .eq(shells.take(explored.depths.len()))
        );
    }
}

#[test]
fn the_node_limit_stops_every_engine_in_an_infinite_space() {
    for engine in every_engine() {
        for (limit, threads) in [(0, 1), (1, 1), (50_000, 1), (100_000, 3)] {
            let search = Search::new().node_limit(limit).threads(threads);
            assert_stops(&search, &*engine, StopReason::Nodes);
            let expanded = search
                .solve(&Lattice::default(), &*engine)
                .unwrap()
                .stats
                .expanded;
            assert!(expanded == limit || (threads > 1 && expanded < limit));
        }
    }
}

#[test]
fn the_time_limit_stops_every_engine_in_an_infinite_space() {
    for engine in every_engine() {
        assert_stops(
            &Search::new().time_limit(Duration::from_millis(20)),
            &*engine,
            StopReason::Time,
        );
    }
}

#[test]
fn the_memory_limit_stops_every_engine_that_stores_and_binds_the_others() {
    const LIMIT: u64 = 1 << 20;
    for engine in every_engine() {
        let search = Search::new().memory_limit(LIMIT).node_limit(200_000);
        let is_depth_first = ["ida", "iddfs"]
            .iter()
            .any(|it| engine.describe().name.ends_with(it));
        assert_stops(
            &search,
            &*engine,
            if is_depth_first {
                StopReason::Nodes
            } else {
                StopReason::Memory
            },
        );
        assert!(
            search
                .solve(&Lattice::default(), &*engine)
                .unwrap()
                .stats
                .peak_bytes
                <= LIMIT
        );
    }
}

#[test]
fn another_thread_can_cancel_every_engine() {
    for engine in every_engine() {
        let cancel = Cancel::new();
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(Duration::from_millis(10));
                cancel.cancel();
            });
            assert_stops(
                &Search::new().cancel_with(&cancel),
                &*engine,
                StopReason::Interrupted,
            );
        });
    }
}

#[test]
fn watching_progress_changes_no_counter() {
    let lattice = Lattice::default();
    for engine in every_engine() {
        let search = Search::new().threads(1).node_limit(20_000);
        let unwatched = search.solve(&lattice, &*engine).unwrap();
        let calls = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&calls);
        let watching = search.on_progress(move |_| _ = counter.fetch_add(1, Relaxed));
        let napping = Lattice {
            is_drowsy: true.into(),
            ..Lattice::default()
        };
        let watched = watching.solve(&napping, &*engine).unwrap();
        assert!(calls.load(Relaxed) > 0, "{}", watched.engine);
        let counters = |report: &puzzle_search::Report<_>| {
            (
                report.stats.expanded,
                report.stats.generated,
                report.stats.stored,
                report.lower_bound,
            )
        };
        assert_eq!(counters(&watched), counters(&unwatched));
    }
}

#[test]
fn a_panic_on_a_worker_thread_reaches_the_caller() {
    let lattice = Lattice {
        only_thread: Some(thread::current().id()),
        ..Lattice::default()
    };
    for engine in [&Bfs as &dyn DynEngine<_>, &Bidirectional, &Ida] {
        let solve = AssertUnwindSafe(|| Search::new().threads(3).solve(&lattice, engine));
        let panic = catch_unwind(solve).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"a plug-in's bug"));
    }
}

#[test]
fn a_tiny_search_starts_no_thread() {
    let lattice = Lattice {
        only_thread: Some(thread::current().id()),
        ..Lattice::default()
    };
    for engine in every_engine() {
        let report = Search::new()
            .threads(8)
            .node_limit(3_000)
            .solve(&lattice, &*engine);
        assert_eq!(report.unwrap().stop_reason(), Some(StopReason::Nodes));
    }
}
