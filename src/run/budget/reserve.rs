//! A last share of the limits, which an exact search leaves for finding any solution at all.
//!
//! It is spent only once that search has stopped, so one that ends in time pays nothing for it.

use std::time::Duration;

use crate::run::StopReason;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Reserve {
    #[default]
    None,
    Held,
    Released {
        /// When to stop, counted from the beginning of the search.
        deadline: Option<Duration>,
        reason: StopReason,
    },
}

/// The reserve is a tenth of each limit, up to these.
const MOST_TIME: Duration = Duration::from_secs(1);
const MOST_NODES: u64 = 2_000_000;

/// After an interruption or when memory ran out, it is a tenth of the time so far, within these.
const LEAST_GRACE: Duration = Duration::from_millis(30);
const MOST_GRACE: Duration = Duration::from_millis(200);

impl Reserve {
    pub fn released_for(reason: StopReason, elapsed: Duration, limit: Option<Duration>) -> Self {
        let grace = elapsed + (elapsed / 10).clamp(LEAST_GRACE, MOST_GRACE);
        let deadline = match reason {
            // Freeing the exact search's states may have taken longer than was foreseen.
            StopReason::Time => limit.map(|limit| limit.max(elapsed + time_held_back(limit) / 4)),
            StopReason::Nodes => limit,
            _ => Some(limit.map_or(grace, |limit| limit.min(grace))),
        };
        Self::Released { deadline, reason }
    }

    /// Not if the cancel switch has been heeded already.
    pub fn heeds_cancel(self) -> bool {
        !matches!(self, Self::Released { reason, .. } if reason == StopReason::Interrupted)
    }

    /// The time limit that binds now, given the user's.
    pub fn time_limit(self, limit: Option<Duration>) -> Option<Duration> {
        match self {
            Self::None => limit,
            Self::Held => limit.map(|limit| limit - time_held_back(limit)),
            Self::Released { deadline, .. } => deadline,
        }
    }

    /// The node limit that binds now, given the user's.
    pub fn node_limit(self, limit: Option<u64>) -> u64 {
        match (self, limit) {
            (_, None) => u64::MAX,
            (Self::Held, Some(limit)) => limit - (limit / 10).min(MOST_NODES),
            (_, Some(limit)) => limit,
        }
    }
}

fn time_held_back(limit: Duration) -> Duration {
    (limit / 10).min(MOST_TIME)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn some_time_is_left_however_long_the_exact_search_took_to_end() {
        let limit = Some(Duration::from_secs(10));
        for (elapsed, deadline) in [(9_100, 10_000), (10_500, 10_750)] {
            let elapsed = Duration::from_millis(elapsed);
            let reserve = Reserve::released_for(StopReason::Time, elapsed, limit);
            assert_eq!(
                reserve.time_limit(limit),
                Some(Duration::from_millis(deadline))
            );
        }
    }
}
