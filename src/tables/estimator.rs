//! A puzzle's tables as a heuristic.

use super::perimeter::Reader;
use crate::puzzle::abstraction::{Distances, HashEach, Plan, Sum, Term};
use crate::puzzle::{Cost, Greatest, Heuristic};
use crate::store::prefetch;

/// Tables up to this size stay in the processor's caches, so a look-up does not wait.
const MOST_BYTES_CACHED: usize = 4 << 20;

/// Entries that wait for memory together.
const POSTPONED: usize = 64;

/// States that are sorted into those that need another sum and those that do not.
const BATCH: usize = 128;

pub(super) struct Estimator<'a, S, H> {
    pub plan: &'a Plan<S>,
    pub tables: Vec<Distances<'a>>,
    pub perimeter: Option<(Reader<'a>, &'a HashEach<S>)>,
    pub own: Option<H>,
}

impl<S, H: Heuristic<S>> Heuristic<S> for Estimator<'_, S, H> {
    fn estimate(&self, state: &S) -> Cost {
        let own = self.own.as_ref().map_or(0, |own| own.estimate(state));
        let (mut estimate, mut sum) = ([own], Sum::new(&self.tables, 0));
        for term in &self.plan.sums {
            term.add_to(&mut sum, state);
            estimate[0] = std::mem::take(&mut sum.total).max(estimate[0]);
        }
        if let Some((perimeter, hash_each)) = &self.perimeter {
            perimeter.raise(*hash_each, std::slice::from_ref(state), &mut estimate);
        }
        estimate[0]
    }

    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]) {
        self.estimate_enough(states, &[], estimates);
    }

    fn is_consistent(&self) -> bool {
        self.own.as_ref().is_none_or(H::is_consistent) && self.plan.is_consistent()
    }
}

impl<S, H: Heuristic<S>> Greatest<S> for Estimator<'_, S, H> {
    fn estimate_enough(&self, states: &[S], enough: &[Cost], estimates: &mut [Cost]) {
        match &self.own {
            Some(own) => own.estimate_each(states, estimates),
            None => estimates.fill(0),
        }
        let are_large = self.tables.iter().map(Distances::bytes).sum::<usize>() > MOST_BYTES_CACHED;
        let room = if are_large && states.len() > 4 {
            POSTPONED
        } else {
            0
        };
        let (mut sum, mut places) = (Sum::new(&self.tables, room), [0; BATCH]);
        for term in &self.plan.sums {
            for first in (0..states.len()).step_by(BATCH) {
                // Which states are settled cannot be predicted, so they are left out with no branch.
                let mut count = 0;
                let batch = &estimates[first..states.len().min(first + BATCH)];
                for (place, estimate) in (first..).zip(batch) {
                    places[count % BATCH] = place as u32;
                    count += usize::from(estimate < enough.get(place).unwrap_or(&Cost::MAX));
                }
                raise(term, &mut sum, states, &places[..count], estimates);
            }
        }
        if let Some((perimeter, hash_each)) = &self.perimeter {
            perimeter.raise(*hash_each, states, estimates);
        }
    }
}

/// Raises the estimates at `places` to their states' sums. The entries of one state are on their way
/// from memory while those of the next are worked out.
fn raise<S>(
    term: &Term<S>,
    sum: &mut Sum<'_>,
    states: &[S],
    places: &[u32],
    estimates: &mut [Cost],
) {
    // For each state that waits, what it has added at once and where its postponed entries end.
    let (mut waiting, mut done) = ([(0, 0); POSTPONED / 4], 0);
    while done < places.len() {
        let mut count = 0;
        for &place in places[done..].iter().take(waiting.len()) {
            let first = sum.postponed.len();
            term.add_to(sum, &states[place as usize]);
            sum.postponed[first..]
                .iter()
                .for_each(|entry| prefetch(entry.address()));
            waiting[count] = (std::mem::take(&mut sum.total), sum.postponed.len());
            count += 1;
            if 2 * sum.postponed.len() - first > POSTPONED {
                break;
            }
        }
        let mut first = 0;
        for (&place, &(total, end)) in places[done..].iter().zip(&waiting[..count]) {
            let later: Cost = sum.postponed[first..end].iter().map(|it| it.read()).sum();
            let estimate = &mut estimates[place as usize];
            (*estimate, first) = ((total + later).max(*estimate), end);
        }
        sum.postponed.clear();
        done += count;
    }
}
