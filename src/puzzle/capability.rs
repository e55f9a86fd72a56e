//! What all capabilities share: the type of one that is not offered, and passing one on.

/// The type for a capability that is not offered, as in [`offer::NOTHING`](crate::offer::NOTHING).
///
/// It has no values, so the compiler drops every branch that would use one.
#[derive(Clone, Copy, Debug)]
pub enum Absent {}

/// Whether `accessor` could ever return a capability, which is known when compiling.
#[inline(always)]
pub(crate) fn can_exist<T>(_accessor: impl FnOnce() -> Option<T>) -> bool {
    size_of::<Option<T>>() > 0
}

/// As [`Option::map`], but `work` is not even compiled for a capability that is [`Absent`].
#[inline(always)]
pub(crate) fn if_offered<T, R>(capability: Option<T>, work: impl FnOnce(T) -> R) -> Option<R> {
    if const { size_of::<Option<T>>() > 0 } {
        capability.map(work)
    } else {
        None
    }
}

/// Does `work`, which is not even compiled where `list` is of a type that holds nothing.
#[inline(always)]
pub(crate) fn if_listed<L: IntoIterator, R>(list: L, work: impl FnOnce(L) -> R) -> Option<R> {
    if const { size_of::<L::IntoIter>() > 0 } {
        Some(work(list))
    } else {
        None
    }
}

/// As [`if_offered`], for a capability that is borrowed.
#[inline(always)]
pub(crate) fn if_offered_ref<'a, T, R>(
    capability: &'a Option<T>,
    work: impl FnOnce(&'a T) -> R,
) -> Option<R> {
    if const { size_of::<Option<T>>() > 0 } {
        capability.as_ref().map(work)
    } else {
        None
    }
}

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

/// Given its methods, implements a capability for a reference to one, and for [`Absent`].
macro_rules! for_references_and_absent {
    ($capability:ident<$S:ident>; $(
        fn $name:ident(&$this:ident $(, $argument:ident: $type:ty)*) $(-> $result:ty)?
        $(where $bounded:ident: $bound:path)?;
    )*) => {
        impl<$S, T: $capability<$S> + ?Sized> $capability<$S> for &T {$(
            #[inline(always)]
            fn $name(&$this $(, $argument: $type)*) $(-> $result)? $(where $bounded: $bound)? {
                T::$name($this $(, $argument)*)
            }
        )*}

        impl<$S> $capability<$S> for $crate::puzzle::Absent {$(
            fn $name(&$this $(, _: $type)*) $(-> $result)? $(where $bounded: $bound)? {
                match *$this {}
            }
        )*}
    };
}

pub(crate) use {for_references_and_absent, forward};
