//! The edits of a file whose shape has bodies: JavaScript, TypeScript, Go or Rust.

use knockon_model::{BodyShape, Definition, DefinitionKind, Effect, LineSet, Shape, Span};
use rustc_hash::FxHashMap;

use super::{ChangedDefinition, Edits, Extent, Pair, definitions};

#[derive(Debug, Default)]
pub(crate) struct ModuleEdits {
    /// Whether code changed that may act as the module loads.
    pub acts: bool,
    /// The specifiers of the modules that only one content loads, each with today's lines for it.
    pub imports: Vec<(String, Option<Span>)>,
    /// Today's definitions in whose functions something was edited.
    pub with_edits: Vec<usize>,
}

impl Edits {
    /// `None` if the edit may change how other files are compiled.
    pub fn between_bodies(old: &Shape, new: &Shape) -> Option<Self> {
        (old.objections == new.objections).then_some(())?;
        let (before, after) = (old.definitions.as_ref()?, new.definitions.as_ref()?);
        let (changed, pairs) = definitions::compare(before, after);
        let mut edits = Self::default();
        for (a, b) in pairs {
            edits.kept_bodies.push(Pair { old: before[a].span, new: after[b].span });
            let count = edits.edited.len();
            edits.compare_bodies(bodies_of(old, a), bodies_of(new, b))?;
            edits.module.with_edits.extend((edits.edited.len() > count).then_some(b));
        }
        edits.pair_changed(&changed, &old.bodies);
        edits.compare_imports(before, after);
        edits.is_top_level = !changed.is_empty() || !edits.module.imports.is_empty();
        edits.definitions = changed;
        Some(edits)
    }

    /// Code that is the same holds as many functions, so they pair up in order.
    fn compare_bodies(&mut self, mut old: &[BodyShape], mut new: &[BodyShape]) -> Option<()> {
        while let (Some(a), Some(b)) = (old.first(), new.first()) {
            let (whole, body) =
                (Pair { old: a.span, new: b.span }, Pair { old: a.body, new: b.body });
            self.kept_bodies.extend([whole, body]);
            if (a.header, a.code) == (b.header, b.code) {
                (old, new) = (&old[1..], &new[1..]);
            } else {
                self.edited.push(if a.header == b.header { body } else { whole });
                (old, new) = (after_first(old), after_first(new));
            }
        }
        (old.is_empty() && new.is_empty()).then_some(())
    }

    fn pair_changed(&mut self, changed: &[ChangedDefinition], bodies: &[BodyShape]) {
        let changed = changed.iter().filter(|it| {
            it.extent >= Extent::Code && !matches!(it.definition.kind, DefinitionKind::Import(_))
        });
        self.module.acts = changed.clone().any(|it| it.definition.effect != Effect::None);
        let (today, earlier): (Vec<_>, Vec<_>) = changed.partition(|it| it.today.is_some());
        let key =
            |it: &'_ ChangedDefinition| (it.definition.class.clone(), it.definition.names.clone());
        let today: FxHashMap<_, _> = today.iter().map(|it| (key(it), it.definition.span)).collect();
        let starts: LineSet = bodies.iter().map(|it| it.span.first).collect();
        let has_functions = |span: Span| starts.touches(span.first, span.last);
        for it in earlier.iter().filter(|it| has_functions(it.definition.span)) {
            let (old, is_class) =
                (it.definition.span, matches!(it.definition.kind, DefinitionKind::Class(_)));
            match today.get(&key(it)) {
                // Its members are compared by themselves.
                Some(_) if is_class => {}
                Some(&new) => self.edited.push(Pair { old, new }),
                None => self.gone.push(old),
            }
        }
    }

    fn compare_imports(&mut self, before: &[Definition], after: &[Definition]) {
        let (old, new) = (loaded_modules(before), loaded_modules(after));
        let has = |all: &[Loaded<'_>], (specifier, is_used, _): &Loaded<'_>| {
            all.iter().any(|it| (it.0, it.1) == (*specifier, *is_used))
        };
        let (kept_old, gone): (Vec<Loaded<'_>>, Vec<_>) = old.iter().partition(|it| has(&new, it));
        let (kept_new, added): (Vec<Loaded<'_>>, Vec<_>) = new.iter().partition(|it| has(&old, it));
        self.module.acts |= !kept_old.iter().map(|it| it.0).eq(kept_new.iter().map(|it| it.0));
        let today = |specifier| new.iter().find(|it| it.0 == specifier).map(|it| it.2);
        let changed = gone.into_iter().chain(added).map(|it| (it.0.to_owned(), today(it.0)));
        self.module.imports = changed.collect();
    }
}

/// A specifier, whether its module is sure to be loaded, and its lines.
type Loaded<'a> = (&'a str, bool, Span);

/// In the order of loading.
fn loaded_modules(definitions: &[Definition]) -> Vec<Loaded<'_>> {
    let (mut modules, mut places) = (Vec::new(), FxHashMap::default());
    for it in definitions {
        if let DefinitionKind::Import(specifier) = &it.kind {
            let at = *places.entry(specifier).or_insert_with(|| {
                modules.push((specifier.as_str(), false, it.span));
                modules.len() - 1
            });
            modules[at].1 |= it.effect != Effect::None;
        }
    }
    modules
}

pub(crate) fn bodies_of(shape: &Shape, definition: usize) -> &[BodyShape] {
    let start = shape.bodies.partition_point(|it| (it.definition as usize) < definition);
    let end = shape.bodies.partition_point(|it| it.definition as usize <= definition);
    &shape.bodies[start..end.max(start)]
}

/// Without the first function and those in it.
fn after_first(bodies: &[BodyShape]) -> &[BodyShape] {
    let inner = bodies[1..].iter().take_while(|it| it.depth > bodies[0].depth);
    &bodies[1 + inner.count()..]
}
