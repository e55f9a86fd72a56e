//! Three problems, each written once for every solver, with seeded instances.

use std::fmt::Debug;
use std::hash::Hash;

use fastrand::Rng;

pub trait Model: Sync + 'static {
    type State: Copy + Eq + Hash + Debug + Send + Sync;
    type Key: Eq + Hash;
    /// Whether moves earn, where otherwise they cost.
    const MAXIMISES: bool = false;

    fn start(&self) -> Self::State;
    fn successors(&self, state: Self::State) -> impl Iterator<Item = (Self::State, i32)>;
    fn is_goal(&self, state: &Self::State) -> bool;
    fn bound(&self, state: &Self::State) -> i32;
    fn key(state: &Self::State) -> Self::Key;
    /// Of two states with the same key, the one with less of this is at least as good.
    fn used(state: &Self::State) -> i32;
}

fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let least = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        least
    })
}

/// The shortest tour that reaches each customer within a window of time. Place 0 is the depot.
pub struct Tour {
    distances: Vec<Vec<i32>>,
    windows: Vec<(i32, i32)>,
    shortest_in: Vec<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Van {
    todo: u128,
    at: usize,
    time: i32,
}

impl Tour {
    /// Each window is up to `width` long, and lies around the time at which a random tour arrives.
    pub fn random(customers: usize, width: i32, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let places = 0..=customers;
        let points = Vec::from_iter(places.clone().map(|_| (random.f64(), random.f64())));
        // Rounding up keeps the triangle inequality.
        let row = |&(x, y): &(f64, f64)| {
            let to = |&(u, v): &(f64, f64)| (50.0 * (x - u).hypot(y - v)).ceil() as i32;
            Vec::from_iter(points.iter().map(to))
        };
        let distances = Vec::from_iter(points.iter().map(row));
        let mut order = Vec::from_iter(1..=customers);
        random.shuffle(&mut order);
        let mut windows = vec![(0, i32::MAX); customers + 1];
        let (mut at, mut time) = (0, 0);
        for next in order {
            time += distances[at][next];
            at = next;
            windows[at] = (
                time - random.i32(0..=width / 2),
                time + random.i32(0..=width / 2),
            );
        }
        let shortest_in = |to: usize| {
            let others = places.clone().filter(|&from| from != to);
            others.map(|from| distances[from][to]).min().unwrap_or(0)
        };
        Self {
            shortest_in: places.clone().map(shortest_in).collect(),
            distances,
            windows,
        }
    }
}

impl Model for Tour {
    type State = Van;
    type Key = (u128, usize);

    fn start(&self) -> Van {
        let todo = (1 << self.windows.len()) - 1;
        Van {
            todo,
            at: 0,
            time: 0,
        }
    }

    fn successors(&self, van: Van) -> impl Iterator<Item = (Van, i32)> {
        let choices = if van.todo == 1 { 1 } else { van.todo & !1 };
        members(choices).filter_map(move |at| {
            let distance = self.distances[van.at][at];
            let (opens, closes) = self.windows[at];
            let time = opens.max(van.time + distance);
            let todo = van.todo & !(1 << at);
            let is_in_reach = |next: usize| time + self.distances[at][next] <= self.windows[next].1;
            let is_in_time = time <= closes && members(todo).all(is_in_reach);
            is_in_time.then_some((Van { todo, at, time }, distance))
        })
    }

    fn is_goal(&self, van: &Van) -> bool {
        van.todo == 0
    }

    fn bound(&self, van: &Van) -> i32 {
        members(van.todo).map(|at| self.shortest_in[at]).sum()
    }

    fn key(van: &Van) -> (u128, usize) {
        (van.todo, van.at)
    }

    fn used(van: &Van) -> i32 {
        van.time
    }
}

/// The most valuable items that fit in a bag.
pub struct Knapsack {
    /// Weights and values, with the most value for its weight first.
    items: Vec<(i32, i32)>,
    /// The weight and value of the items before each one, and of all.
    totals: Vec<(i32, i32)>,
    capacity: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bag {
    decided: usize,
    weight: i32,
}

impl Knapsack {
    /// Values follow weights closely, which is what makes a knapsack hard.
    pub fn random(items: usize, heaviest: i32, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut weights = Vec::from_iter((0..items).map(|_| random.i32(1..=heaviest)));
        weights.sort_unstable();
        let items = Vec::from_iter(weights.iter().map(|&it| (it, it + heaviest / 10)));
        let mut totals = vec![(0, 0)];
        for (at, item) in items.iter().enumerate() {
            totals.push((totals[at].0 + item.0, totals[at].1 + item.1));
        }
        let capacity = totals[items.len()].0 / 2;
        Self {
            items,
            totals,
            capacity,
        }
    }
}

impl Model for Knapsack {
    type State = Bag;
    type Key = usize;
    const MAXIMISES: bool = true;

    fn start(&self) -> Bag {
        Bag {
            decided: 0,
            weight: 0,
        }
    }

    fn successors(&self, bag: Bag) -> impl Iterator<Item = (Bag, i32)> {
        let Bag { decided, weight } = bag;
        let choices = self.items.get(decided).map(|&item| [item, (0, 0)]);
        choices
            .into_iter()
            .flatten()
            .filter_map(move |(more, value)| {
                let next = Bag {
                    decided: decided + 1,
                    weight: weight + more,
                };
                (next.weight <= self.capacity).then_some((next, value))
            })
    }

    fn is_goal(&self, bag: &Bag) -> bool {
        bag.decided == self.items.len()
    }

    /// Dantzig's: fill the bag in order, and cut the first item that does not fit.
    fn bound(&self, bag: &Bag) -> i32 {
        let before = self.totals[bag.decided];
        let limit = before.0 + self.capacity - bag.weight;
        let cut = self.totals.partition_point(|total| total.0 <= limit) - 1;
        let part = self.items.get(cut).map_or(0, |&(weight, value)| {
            i64::from(limit - self.totals[cut].0) * i64::from(value) / i64::from(weight)
        });
        self.totals[cut].1 - before.1 + part as i32
    }

    fn key(bag: &Bag) -> usize {
        bag.decided
    }

    fn used(bag: &Bag) -> i32 {
        bag.weight
    }
}

/// The order of jobs on one machine with the least weighted lateness. None begins before its release.
pub struct Schedule {
    jobs: Vec<Job>,
}

struct Job {
    release: i32,
    length: i32,
    due: i32,
    weight: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    todo: u128,
    time: i32,
}

impl Schedule {
    pub fn random(jobs: usize, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let span = 25 * jobs as i32;
        let job = |_| {
            let release = random.i32(0..span);
            let length = random.i32(1..=100);
            Job {
                release,
                length,
                due: release + length + random.i32(0..span / 2),
                weight: random.i32(1..=10),
            }
        };
        Self {
            jobs: (0..jobs).map(job).collect(),
        }
    }

    /// When a job would end if it came next, and what that would cost.
    fn run(&self, job: usize, time: i32) -> (i32, i32) {
        let job = &self.jobs[job];
        let end = time.max(job.release) + job.length;
        (end, job.weight * (end - job.due).max(0))
    }
}

impl Model for Schedule {
    type State = Machine;
    type Key = u128;

    fn start(&self) -> Machine {
        let todo = (1 << self.jobs.len()) - 1;
        Machine { todo, time: 0 }
    }

    fn successors(&self, machine: Machine) -> impl Iterator<Item = (Machine, i32)> {
        let Machine { todo, time } = machine;
        members(todo).map(move |job| {
            let (time, cost) = self.run(job, time);
            let todo = todo & !(1 << job);
            (Machine { todo, time }, cost)
        })
    }

    fn is_goal(&self, machine: &Machine) -> bool {
        machine.todo == 0
    }

    fn bound(&self, machine: &Machine) -> i32 {
        members(machine.todo)
            .map(|job| self.run(job, machine.time).1)
            .sum()
    }

    fn key(machine: &Machine) -> u128 {
        machine.todo
    }

    fn used(machine: &Machine) -> i32 {
        machine.time
    }
}
