//! What a puzzle that wraps another passes on unchanged.

/// The methods of [`Puzzle`](super::Puzzle) that know nothing of costs, as those of `self.$inner`.
macro_rules! same_moves_as {
    ($inner:ident) => {
        fn starts(&self) -> impl IntoIterator<Item = Self::State> {
            self.$inner.starts()
        }

        #[inline(always)]
        fn successors(&self, state: &Self::State, visit: impl FnMut(Self::Move, Self::State)) {
            self.$inner.successors(state, visit);
        }

        #[inline(always)]
        fn useful_successors(
            &self,
            state: &Self::State,
            visit: impl FnMut(Self::Move, Self::State),
        ) {
            self.$inner.useful_successors(state, visit);
        }

        #[inline(always)]
        fn successors_after(
            &self,
            state: &Self::State,
            last: &Self::Move,
            visit: impl FnMut(Self::Move, Self::State),
        ) {
            self.$inner.successors_after(state, last, visit);
        }

        #[inline(always)]
        fn successors_on_path(
            &self,
            state: &Self::State,
            last: &Self::Move,
            visit: impl FnMut(Self::Move, Self::State),
        ) {
            self.$inner.successors_on_path(state, last, visit);
        }

        #[inline(always)]
        fn is_goal(&self, state: &Self::State) -> bool {
            self.$inner.is_goal(state)
        }

        fn why_unsolvable(&self) -> Option<String> {
            self.$inner.why_unsolvable()
        }

        #[inline(always)]
        fn is_reversible(&self) -> bool {
            self.$inner.is_reversible()
        }

        fn is_one_way(&self) -> bool {
            self.$inner.is_one_way()
        }

        fn backward(&self) -> Option<impl $crate::puzzle::Backward<Self::State>> {
            self.$inner.backward()
        }

        fn compact(&self) -> Option<$crate::puzzle::Compact<Self::State>> {
            self.$inner.compact()
        }

        #[inline(always)]
        fn in_place(&self) -> Option<impl $crate::puzzle::InPlace<Self::State, Self::Move>> {
            self.$inner.in_place()
        }

        #[inline(always)]
        fn dominance(&self) -> Option<impl $crate::puzzle::Dominance<Self::State>> {
            self.$inner.dominance()
        }

        fn ranking(&self) -> Option<impl $crate::puzzle::Ranking<Self::State>> {
            self.$inner.ranking()
        }

        fn packing(&self) -> Option<impl $crate::puzzle::Packing<Self::State>> {
            self.$inner.packing()
        }

        fn symmetry(&self) -> Option<impl $crate::puzzle::Symmetry<Self::State>> {
            self.$inner.symmetry()
        }

        fn symmetry_for_exploring(&self) -> Option<impl $crate::puzzle::Symmetry<Self::State>> {
            self.$inner.symmetry_for_exploring()
        }

        fn stages(&self) -> Option<impl $crate::puzzle::Stages<Self::State>> {
            self.$inner.stages()
        }

        fn rules_id(&self) -> Option<String> {
            self.$inner.rules_id()
        }
    };
}

pub(crate) use same_moves_as;
