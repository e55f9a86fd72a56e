//! Problems whose closures are boxed. Each closure would otherwise make a type of its own, for
//! which the engines are compiled again.

use std::fmt::Debug;
use std::hash::Hash;

use puzzle_search::{Problem, Puzzle};

pub struct Unweighted<'a, S> {
    pub starts: Vec<S>,
    pub is_one_way: bool,
    steps: Boxed<'a, S, Vec<S>>,
    is_goal: Boxed<'a, S, bool>,
    estimate: Boxed<'a, S, i32>,
}

type Boxed<'a, S, T> = Box<dyn Fn(&S) -> T + Send + Sync + 'a>;

impl<'a, S: Clone + Eq + Hash + Debug + Send + Sync + 'a> Unweighted<'a, S> {
    pub fn new(
        start: S,
        steps: impl Fn(&S) -> Vec<S> + Send + Sync + 'a,
        is_goal: impl Fn(&S) -> bool + Send + Sync + 'a,
    ) -> Self {
        Self {
            starts: vec![start],
            is_one_way: false,
            steps: Box::new(steps),
            is_goal: Box::new(is_goal),
            estimate: Box::new(|_| 0),
        }
    }

    pub fn guided_by(mut self, estimate: impl Fn(&S) -> i32 + Send + Sync + 'a) -> Self {
        self.estimate = Box::new(estimate);
        self
    }

    pub fn problem(self) -> impl Puzzle<State = S> + use<'a, S> {
        let problem = Problem::new(self.starts[0].clone(), self.steps, self.is_goal)
            .with_starts(self.starts)
            .with_heuristic(self.estimate);
        if self.is_one_way {
            problem.one_way()
        } else {
            problem
        }
    }
}
