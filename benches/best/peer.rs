//! A model as `rpid` takes it.

use std::cmp::Ordering;

use rpid::prelude::*;
use rpid::solvers::{create_astar, create_cabs};

use super::Work;
use super::models::Model;

pub fn astar(model: impl Model, seconds: Option<f64>) -> Option<Work> {
    work_of(create_astar(Peer(model), parameters(seconds)).search())
}

pub fn cabs(model: impl Model, seconds: Option<f64>) -> Option<Work> {
    work_of(create_cabs(Peer(model), parameters(seconds), CabsParameters::default()).search())
}

fn parameters(time_limit: Option<f64>) -> SearchParameters<i32> {
    SearchParameters {
        quiet: true,
        time_limit,
        ..Default::default()
    }
}

fn work_of(solution: Solution<i32, ()>) -> Option<Work> {
    Some(Work {
        answer: solution.cost? as u64,
        nodes: solution.expanded as u64,
    })
}

struct Peer<M>(M);

impl<M: Model> Dp for Peer<M> {
    type State = M::State;
    type CostType = i32;
    type Label = ();

    fn get_target(&self) -> M::State {
        self.0.start()
    }

    fn get_successors(&self, state: &M::State) -> impl IntoIterator<Item = (M::State, i32, ())> {
        self.0
            .successors(*state)
            .map(|(next, cost)| (next, cost, ()))
    }

    fn get_base_cost(&self, state: &M::State) -> Option<i32> {
        self.0.is_goal(state).then_some(0)
    }

    fn get_optimization_mode(&self) -> OptimizationMode {
        match M::MAXIMISES {
            true => OptimizationMode::Maximization,
            false => OptimizationMode::Minimization,
        }
    }
}

impl<M: Model> Dominance for Peer<M> {
    type State = M::State;
    type Key = M::Key;

    fn get_key(&self, state: &M::State) -> M::Key {
        M::key(state)
    }

    fn compare(&self, one: &M::State, other: &M::State) -> Option<Ordering> {
        Some(M::used(other).cmp(&M::used(one)))
    }
}

impl<M: Model> Bound for Peer<M> {
    type State = M::State;
    type CostType = i32;

    fn get_dual_bound(&self, state: &M::State) -> Option<i32> {
        Some(self.0.bound(state))
    }
}
