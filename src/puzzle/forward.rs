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

pub(crate) use forward;
