//! How far an edit reaches, from a file's shapes before and after. Python is compared by statement,
//! here, and other languages by function, in [`bodies`].
//!
//! A test runs as it did until it comes to an edited statement. So where statements were only
//! rewritten in place, no test that missed them can notice.

mod bodies;
mod definitions;
mod scopes;

pub(crate) use bodies::{ModuleEdits, bodies_of};
pub(crate) use definitions::{ChangedDefinition, Extent};
use knockon_model::{DefinitionKind, Effect, Shape, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use scopes::{MODULE, Scope, Scopes};

/// The edits of a file. In Python, no code changed that may act as the module loads.
#[derive(Debug, Default)]
pub(crate) struct Edits {
    /// In the bodies of functions.
    pub edited: Vec<Pair>,
    /// The bodies of the functions that are gone.
    pub gone: Vec<Span>,
    pub definitions: Vec<ChangedDefinition>,
    /// The first lines of edited functions whose calls may leave no trace, such as empty ones.
    pub untraced: Vec<u32>,
    /// Whether any line of code outside the bodies of functions differs, if only in its layout.
    pub is_top_level: bool,
    pub module: ModuleEdits,
    /// Outside Python, the functions and definitions that both contents have. They nest.
    kept_bodies: Vec<Pair>,
    /// The statements that stayed as they were, in the order of their new lines.
    kept: Vec<Pair>,
    /// The same for definitions, whose spans may overlap.
    kept_definitions: Vec<Pair>,
}

/// One content of a file. The history keeps no text, so an old content may come without.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub shape: &'a Shape,
    pub text: Option<&'a str>,
}

/// The same statement or function body, before and after.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub old: Span,
    pub new: Span,
}

impl Edits {
    /// `None` if the edit may change what importing the file does, besides what it defines.
    pub fn between(old: Version<'_>, new: Version<'_>) -> Option<Self> {
        (old.shape.objections == new.shape.objections).then_some(())?;
        let mut edits = Self::default();
        if edits.compare([&Scopes::of(old), &Scopes::of(new)], (MODULE, MODULE), 0).is_none() {
            edits.compare_definitions(old, new)?;
        }
        edits.kept.sort_unstable_by_key(|pair| pair.new);
        Some(edits)
    }

    /// Whether only comments and blank lines changed.
    pub fn is_empty(&self) -> bool {
        self.edited.is_empty() && !self.is_top_level
    }

    /// Where the statements among today's lines `new` were before, edited or not.
    pub fn old_spans(&self, new: Span) -> impl Iterator<Item = Span> {
        let edited = self.edited.iter().filter(move |it| new.first <= it.new.last);
        let kept = &self.kept[self.kept.partition_point(|pair| pair.new.last < new.first)..];
        let begins_in_time = move |pair: &&Pair| pair.new.first <= new.last;
        let definitions = self.kept_definitions.iter().filter(move |it| new.first <= it.new.last);
        let overlapping = edited.chain(definitions).filter(begins_in_time);
        let around = self
            .kept_bodies
            .iter()
            .filter(move |it| it.new.contains(new.first) && it.new.contains(new.last));
        let size = |pair: &Pair| pair.new.last - pair.new.first;
        let least = around.clone().map(size).min();
        let innermost = around.filter(move |it| Some(size(it)) == least);
        overlapping.chain(kept.iter().take_while(begins_in_time)).chain(innermost).map(|it| it.old)
    }

    fn compare_definitions(&mut self, old: Version<'_>, new: Version<'_>) -> Option<()> {
        let (before, after) = (old.shape.definitions.as_ref()?, new.shape.definitions.as_ref()?);
        let (changed, pairs) = definitions::compare(before, after);
        let pair = |(a, b): (usize, usize)| Pair { old: before[a].span, new: after[b].span };
        self.kept_definitions = pairs.into_iter().map(pair).collect();
        self.is_top_level = true;

        let mut earlier = FxHashMap::default();
        let mut mains = 0;
        for ChangedDefinition { definition: it, today, extent } in &changed {
            let may_act = match &it.kind {
                DefinitionKind::Import(_) => it.effect == Effect::Likely,
                DefinitionKind::Value if *extent == Extent::Annotations => false,
                // What its bases did with it can no longer be looked up.
                DefinitionKind::Class(bases) if today.is_none() && !bases.is_empty() => true,
                _ => it.effect != Effect::None,
            };
            (!may_act).then_some(())?;
            let is_main = it.kind == DefinitionKind::Main;
            mains += i32::from(is_main) * if today.is_some() { 1 } else { -1 };
            if today.is_none() {
                earlier.insert((&it.class, &it.names, is_main), it.span);
            } else if let Some(&old) = earlier.get(&(&it.class, &it.names, is_main)) {
                let pairs = if is_main { &mut self.edited } else { &mut self.kept_definitions };
                pairs.push(Pair { old, new: it.span });
            }
        }
        (mains == 0).then_some(())?;
        self.definitions = changed;
        self.definitions.retain(|it| it.definition.kind != DefinitionKind::Main);

        let (mut old, mut new) = (Scopes::of(old), Scopes::of(new));
        old.drop_docstrings(before);
        new.drop_docstrings(after);
        let listed = after.iter().filter(|it| it.is_function()).map(|it| it.span.first).collect();
        self.compare_functions([&old, &new], &listed)
    }

    /// Pairs them by name, from the last, which is the one that follows its overloads. `listed` has
    /// the first lines of today's functions that are definitions.
    fn compare_functions(
        &mut self,
        [old, new]: [&Scopes<'_>; 2],
        listed: &FxHashSet<u32>,
    ) -> Option<()> {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for &at in &new.scopes[MODULE].inner {
            by_name.entry(new.scopes[at].name).or_default().push(at);
        }
        for &at in old.scopes[MODULE].inner.iter().rev() {
            let before = &old.scopes[at];
            match by_name.get_mut(&before.name).and_then(Vec::pop) {
                None => self.gone.extend(before.body),
                Some(today) if self.compare([old, new], (at, today), 1).is_some() => {}
                // No trace may show who has called it, so it counts for all that name it.
                Some(today) => {
                    let after = &new.scopes[today];
                    listed.contains(&after.start).then_some(())?;
                    self.edited.push(Pair { old: before.body?, new: after.body? });
                    self.untraced.push(after.start);
                }
            }
        }
        Some(())
    }

    /// `None` if the scope around this one has to answer for the edit.
    fn compare(
        &mut self,
        [old, new]: [&Scopes<'_>; 2],
        at: (usize, usize),
        depth: usize,
    ) -> Option<()> {
        let (before, after) = (&old.scopes[at.0], &new.scopes[at.1]);
        let marks = (self.edited.len(), self.kept.len());
        if depth <= MAX_DEPTH && self.compare_parts([old, new], at, depth).is_some() {
            return Some(());
        }
        self.edited.truncate(marks.0);
        self.kept.truncate(marks.1);
        // A docstring is read without a call, and a call to an empty body may trace no line of it.
        let is_traced = |scope: &Scope<'_>| scope.units.iter().any(|unit| unit.kind().is_some());
        let is_enough =
            is_traced(before) && is_traced(after) && old.docstring(before).eq(new.docstring(after));
        let pair = Pair { old: before.body?, new: after.body? };
        is_enough.then(|| self.edited.push(pair))
    }

    fn compare_parts(
        &mut self,
        [old, new]: [&Scopes<'_>; 2],
        at: (usize, usize),
        depth: usize,
    ) -> Option<()> {
        let (before, after) = (&old.scopes[at.0], &new.scopes[at.1]);
        let size = |scope: &Scope<'_>| (scope.frame, scope.units.len(), scope.inner.len());
        (size(before) == size(after)).then_some(())?;
        let is_kept =
            |at: usize| old.code(before.units[at].span).eq(new.code(after.units[at].span));
        let is_in_place = |at: usize| {
            let (a, b) = (&before.units[at], &after.units[at]);
            let is_in_same_block = || match (old.indent(a), new.indent(b)) {
                (Some(a), Some(b)) => a == b,
                _ => new.is_pinned(after, at, at + 1 < after.units.len() && is_kept(at + 1)),
            };
            a.kind().is_some() && a.kind() == b.kind() && is_in_same_block()
        };
        for (at, (a, b)) in before.units.iter().zip(&after.units).enumerate() {
            let pair = Pair { old: a.span, new: b.span };
            if is_kept(at) {
                self.kept.push(pair);
            } else if before.body.is_some() && is_in_place(at) {
                self.edited.push(pair);
            } else {
                return None;
            }
        }
        let mut inner = before.inner.iter().zip(&after.inner);
        inner.try_for_each(|(a, b)| self.compare([old, new], (*a, *b), depth + 1))
    }
}

/// Python refuses to indent further than this.
const MAX_DEPTH: usize = 100;
