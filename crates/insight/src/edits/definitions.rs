//! The definitions that differ between two contents of a file.

use std::hash::{BuildHasher, Hash};

use knockon_model::{Definition, DefinitionKind, Effect, LineHashes, LineMap};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// How much of a definition has changed. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Extent {
    Docstring,
    Annotations,
    /// Its signature, a decorator or its value, or its place among the others.
    Code,
    /// It is new or gone.
    Existence,
}

#[derive(Debug)]
pub(crate) struct ChangedDefinition {
    pub definition: Definition,
    pub extent: Extent,
    /// Its index among today's definitions. `None` for one of the earlier content.
    pub today: Option<usize>,
}

/// Also gives the indexes, before and after, of those whose code is the same.
pub(super) fn compare(
    old: &[Definition],
    new: &[Definition],
) -> (Vec<ChangedDefinition>, Vec<(usize, usize)>) {
    fn key(it: &Definition) -> impl Eq + Hash + use<'_> {
        (&it.kind, &it.class, &it.names, it.code)
    }
    let hashes = |all: &[Definition]| -> LineHashes {
        all.iter().map(|it| (FxBuildHasher.hash_one(key(it)) >> 16) as u32).collect()
    };
    let map = LineMap::between(&hashes(old), &hashes(new));
    let pairs = (0..old.len()).filter_map(|at| Some((at, map.line(at as u32 + 1)? as usize - 1)));
    let pairs: Vec<_> = pairs.filter(|&(a, b)| key(&old[a]) == key(&new[b])).collect();

    let mut changed = Vec::new();
    for &(a, b) in &pairs {
        let extent = match (&old[a], &new[b]) {
            (a, b) if a.annotations != b.annotations => Extent::Annotations,
            (a, b) if a.docstring != b.docstring => Extent::Docstring,
            _ => continue,
        };
        changed.push(ChangedDefinition { definition: new[b].clone(), extent, today: Some(b) });
    }
    let (kept_old, kept_new): (FxHashSet<_>, FxHashSet<_>) = pairs.iter().copied().unzip();
    for (own, kept, other, is_today) in [(old, kept_old, new, false), (new, kept_new, old, true)] {
        let known: FxHashSet<_> = other.iter().map(|it| (&it.class, &it.names)).collect();
        for (at, it) in own.iter().enumerate().filter(|(at, _)| !kept.contains(at)) {
            let is_known = known.contains(&(&it.class, &it.names));
            let extent = match it.kind {
                // A bare string, which documents the assignment before it.
                DefinitionKind::Statement if it.effect == Effect::None => Extent::Docstring,
                _ if is_known => Extent::Code,
                _ => Extent::Existence,
            };
            changed.push(ChangedDefinition {
                definition: it.clone(),
                extent,
                today: is_today.then_some(at),
            });
        }
    }
    (changed, pairs)
}
