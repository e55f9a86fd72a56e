//! A model as this library takes it.

use std::time::Duration;

use puzzle_search::engines::custom::Engine;
use puzzle_search::{Problem, Search};

use super::Work;
use super::models::Model;

pub fn solve<M: Model>(model: M, engine: &impl Engine, seconds: Option<f64>) -> Option<Work> {
    let mut search = Search::new().threads(1);
    if let Some(seconds) = seconds {
        search = search.time_limit(Duration::from_secs_f64(seconds));
    }
    let successors = |state: &M::State| model.successors(*state);
    let is_goal = |state: &M::State| model.is_goal(state);
    let bound = |state: &M::State| model.bound(state);
    let is_as_good = |a: &M::State, b: &M::State| M::used(a) <= M::used(b);
    let (answer, stats) = if M::MAXIMISES {
        let problem = Problem::maximising(model.start(), successors, is_goal, bound)
            .with_dominance(M::key, is_as_good);
        let report = search.solve(&problem, engine).expect("a valid model");
        (report.value()? as u64, report.stats)
    } else {
        let problem = Problem::weighted(model.start(), successors, is_goal)
            .with_heuristic(bound)
            .with_dominance(M::key, is_as_good);
        let report = search.solve(&problem, engine).expect("a valid model");
        (report.cost()?, report.stats)
    };
    let nodes = stats.expanded;
    Some(Work { answer, nodes })
}
