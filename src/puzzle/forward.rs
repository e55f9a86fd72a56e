//! Methods that a wrapper or a reference passes on unchanged.

/// Writes each method as a call to the method of that name on `$inner`.
macro_rules! forward {
    (to $inner:expr; $(
        fn $name:ident(&$this:ident $(, $argument:ident: $type:ty)*) $(-> $result:ty)?
        $(where $bounded:ident: $bound:path)?;
    )*) => {$(
        #[inline(always)]
        fn $name(&$this $(, $argument: $type)*) $(-> $result)? $(where $bounded: $bound)? {
            $inner.$name($($argument),*)
        }
    )*};
}

/// Forwards the methods of [`Puzzle`](super::Puzzle) that know nothing of costs to `self.$inner`,
/// whose states are `$S` and whose moves are `$M`.
macro_rules! same_moves_as {
    ($inner:ident, $S:ty, $M:ty) => {
        $crate::puzzle::forward! {
            to self.$inner;
            fn starts(&self) -> impl IntoIterator<Item = $S>;
            fn successors(&self, state: &$S, visit: impl FnMut($M, $S));
            fn useful_successors(&self, state: &$S, visit: impl FnMut($M, $S));
            fn successors_after(&self, state: &$S, last: &$M, visit: impl FnMut($M, $S));
            fn successors_on_path(&self, state: &$S, last: &$M, visit: impl FnMut($M, $S));
            fn is_goal(&self, state: &$S) -> bool;
            fn why_unsolvable(&self) -> Option<String>;
            fn is_reversible(&self) -> bool;
            fn is_one_way(&self) -> bool;
            fn backward(&self) -> Option<impl $crate::puzzle::Backward<$S>>;
            fn compact(&self) -> Option<$crate::puzzle::Compact<$S>>;
            fn in_place(&self) -> Option<impl $crate::puzzle::InPlace<$S, $M>>;
            fn dominance(&self) -> Option<impl $crate::puzzle::Dominance<$S>>;
            fn ranking(&self) -> Option<impl $crate::puzzle::Ranking<$S>>;
            fn packing(&self) -> Option<impl $crate::puzzle::Packing<$S>>;
            fn symmetry(&self) -> Option<impl $crate::puzzle::Symmetry<$S>>;
            fn symmetry_for_exploring(&self) -> Option<impl $crate::puzzle::Symmetry<$S>>;
            fn stages(&self) -> Option<impl $crate::puzzle::Stages<$S>>;
            fn rules_id(&self) -> Option<String>;
        }
    };
}

pub(crate) use {forward, same_moves_as};
