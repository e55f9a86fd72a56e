//! A puzzle's tables as a heuristic.

use super::perimeter::Reader;
use crate::puzzle::abstraction::{Distances, HashEach, Plan, Term};
use crate::puzzle::{Cost, Heuristic};
use crate::store::prefetch;

/// Tables up to this size stay in the processor's caches, so a look-up does not wait.
const MOST_BYTES_CACHED: usize = 4 << 20;

/// States whose look-ups wait for memory together.
const BATCH: usize = 64;

pub(super) struct Estimator<'a, S, H> {
    pub plan: &'a Plan<S>,
    pub tables: Vec<Distances<'a>>,
    pub perimeter: Option<(Reader<'a>, &'a HashEach<S>)>,
    pub own: Option<H>,
}

impl<S, H: Heuristic<S>> Heuristic<S> for Estimator<'_, S, H> {
    fn estimate(&self, state: &S) -> Cost {
        let own = self.own.as_ref().map_or(0, |own| own.estimate(state));
        let totals = (self.plan.sums.iter()).map(|sum| sum.evaluate(state, &self.tables).total);
        let mut estimate = [totals.fold(own, Cost::max)];
        if let Some((perimeter, hash_each)) = &self.perimeter {
            perimeter.raise(*hash_each, std::slice::from_ref(state), &mut estimate);
        }
        estimate[0]
    }

    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]) {
        match &self.own {
            Some(own) => own.estimate_each(states, estimates),
            None => estimates.fill(0),
        }
        let are_large = self.tables.iter().map(Distances::bytes).sum::<usize>() > MOST_BYTES_CACHED;
        for sum in &self.plan.sums {
            if are_large && states.len() > 4 {
                raise_by_prefetching(sum, &self.tables, states, estimates);
                continue;
            }
            for (estimate, state) in estimates.iter_mut().zip(states) {
                *estimate = sum.evaluate(state, &self.tables).total.max(*estimate);
            }
        }
        if let Some((perimeter, hash_each)) = &self.perimeter {
            perimeter.raise(*hash_each, states, estimates);
        }
    }

    fn is_consistent(&self) -> bool {
        self.own.as_ref().is_none_or(H::is_consistent) && self.plan.is_consistent()
    }
}

/// Raises each of `estimates` to its state's sum. The entries of one state are on their way from
/// memory while those of the next are worked out.
fn raise_by_prefetching<S>(
    sum: &Term<S>,
    tables: &[Distances],
    states: &[S],
    estimates: &mut [Cost],
) {
    let (mut look_ups, mut ends) = (Vec::with_capacity(4 * BATCH), [0; BATCH]);
    for (states, estimates) in states.chunks(BATCH).zip(estimates.chunks_mut(BATCH)) {
        look_ups.clear();
        for (state, end) in states.iter().zip(&mut ends) {
            let first = look_ups.len();
            sum.list(state, &mut look_ups);
            *end = look_ups.len();
            for &(table, entry) in &look_ups[first..] {
                prefetch(tables.get(table.0).map_or(0, |it| it.address_of(entry)));
            }
        }
        let mut first = 0;
        for (estimate, &end) in estimates.iter_mut().zip(&ends[..states.len()]) {
            let own = look_ups[first..end].iter();
            let distances = own.filter_map(|&(table, entry)| tables.get(table.0)?.get(entry));
            (*estimate, first) = (distances.sum::<Cost>().max(*estimate), end);
        }
    }
}
