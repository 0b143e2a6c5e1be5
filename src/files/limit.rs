//! The limit on what the reader holds at once: a line, a value, or a link's puzzle.

/// In bytes, unless the options have a lower one.
pub(super) const LONGEST: usize = 1 << 20;

pub(super) fn too_long(what: &str, longest: usize) -> String {
    let (count, unit) =
        if longest >= 1 << 20 { (longest >> 20, "MiB") } else { (longest >> 10, "KiB") };
    format!("{what} is longer than the limit of {count} {unit}")
}
