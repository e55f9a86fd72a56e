//! `disk-bfs` up to symmetry.

use puzzle_search::engines::DiskBfs;
use puzzle_search::{Search, StopReason, SymmetryChoice};
use tempfile::TempDir;

use crate::scale::graph::{Graph, mirror};

pub fn classes(graph: &Graph) -> u64 {
    let nodes = graph.layers().into_iter().flatten();
    let least = nodes.map(|node| node.min(mirror(node)));
    least.collect::<std::collections::HashSet<_>>().len() as u64
}

pub fn reduced() -> Search {
    Search::new().symmetry(SymmetryChoice::On)
}

#[test]
fn one_state_of_each_class_is_expanded_and_all_are_counted_also_on_resuming() {
    for graph in [Graph::directed(1, 3000, 3), Graph::undirected(2, 3000, 2)] {
        let graph = graph.mirrored();
        let unbroken = reduced().explore(&graph, &DiskBfs::new()).unwrap();
        assert_eq!(unbroken.stats.expanded, classes(&graph));

        let folder = TempDir::new().unwrap();
        let engine = DiskBfs::new().work_dir(folder.path());
        let stopped = reduced().node_limit(500).explore(&graph, &engine).unwrap();
        assert_eq!(stopped.stopped, Some(StopReason::Nodes));
        let resumed = reduced().explore(&graph, &engine).unwrap();
        assert!(resumed.stats.expanded < classes(&graph));
        for found in [unbroken, resumed] {
            assert_eq!(found.depths, graph.depths());
            assert_eq!(found.classes, Some(classes(&graph)));
        }
    }
}

#[test]
fn plain_and_reduced_searches_never_take_up_each_others_layers() {
    // From the second start, which has no image, states and classes are counted in turn.
    for start in [0, 201] {
        let mut graph = Graph::undirected(3, 2000, 2).mirrored();
        graph.starts = vec![start];
        let folder = TempDir::new().unwrap();
        let engine = DiskBfs::new().work_dir(folder.path());
        for search in [Search::new(), reduced(), Search::new(), reduced()] {
            let found = search.explore(&graph, &engine).unwrap();
            assert_eq!(found.depths, graph.depths());
            assert!(found.classes.is_none_or(|count| count == classes(&graph)));
            let report = search.solve(&graph, &engine).unwrap();
            assert_eq!(report.cost(), graph.fewest_moves());
        }
    }
}
