//! The vector instructions that the lanes use, chosen at run time.

use std::{fmt, str::FromStr};

use fearless_simd::{Level, Simd};

/// An instruction set that this processor has. Results are the same on all of them.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    pub(super) level: Level,
}

/// A name that is not one of this processor's instruction sets.
#[derive(Clone, Debug, thiserror::Error)]
#[error("this processor offers {offered}")]
pub struct UnavailableInstructionSet {
    offered: String,
}

impl InstructionSet {
    pub(crate) fn level(self) -> Level {
        self.level
    }

    /// Every instruction set that this processor has, best first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let mut sets: Vec<Self> = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", best.as_avx512().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", best.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse2", best.as_sse2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Simd::level)),
        ]
        .into_iter()
        .filter_map(|(name, level)| Some(Self { name, level: level? }))
        .collect();
        if sets.is_empty() {
            sets.push(Self { name: "scalar", level: best });
        }
        sets
    }

    pub(crate) fn name(self) -> &'static str {
        self.name
    }
}

/// The best instruction set that this processor has.
impl Default for InstructionSet {
    fn default() -> Self {
        Self::available()[0]
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Reads `auto`, or the name of an available set: `avx512`, `avx2`, `sse4.2`, `sse2` or `neon`.
impl FromStr for InstructionSet {
    type Err = UnavailableInstructionSet;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let sets = Self::available();
        let named = sets.iter().find(|set| name == "auto" || name.eq_ignore_ascii_case(set.name));
        named.copied().ok_or_else(|| UnavailableInstructionSet {
            offered: sets.iter().map(|set| set.name).collect::<Vec<_>>().join(", "),
        })
    }
}
