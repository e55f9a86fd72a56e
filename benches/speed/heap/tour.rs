//! A travelling salesman, guided by a minimum spanning tree.

use std::collections::BTreeSet;

/// Where he is, and the cities still to visit. He ends in city 0.
pub type Salesman = (usize, BTreeSet<usize>);

pub struct Map(Vec<Vec<u32>>);

impl Map {
    pub fn random(cities: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let places = Vec::from_iter((0..cities).map(|_| (random.f64(), random.f64())));
        let from = |a: &(f64, f64)| {
            let to = |b: &(f64, f64)| (1000.0 * (a.0 - b.0).hypot(a.1 - b.1)).ceil() as u32;
            places.iter().map(to).collect()
        };
        Self(places.iter().map(from).collect())
    }

    pub fn start(&self) -> Salesman {
        (0, (0..self.0.len()).collect())
    }

    pub fn successors(&self, (at, todo): &Salesman) -> Vec<(Salesman, u32)> {
        let go = |&city: &usize| {
            let mut rest = todo.clone();
            rest.remove(&city);
            ((city, rest), self.0[*at][city])
        };
        let cities = todo.iter().filter(|&&city| city != 0 || todo.len() == 1);
        cities.map(go).collect()
    }

    /// Prim's algorithm on the cities left, and the way to the nearest of them.
    pub fn estimate(&self, (at, todo): &Salesman) -> u32 {
        let mut outside = Vec::from_iter(todo.iter().skip(1).map(|&it| (self.0[0][it], it)));
        let nearest = outside.iter().map(|&(_, city)| self.0[*at][city]).min();
        let mut total = nearest.unwrap_or(self.0[*at][0]);
        while let Some(next) = (0..outside.len()).min_by_key(|&place| outside[place].0) {
            let (length, joined) = outside.swap_remove(next);
            total += length;
            for (length, city) in &mut outside {
                *length = self.0[joined][*city].min(*length);
            }
        }
        total
    }
}
