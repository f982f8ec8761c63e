//! LLVM's counters of one process, as the lines that ran.

use std::collections::BTreeMap;
use std::path::Path;

use knockon_model::{LineSet, Tree};
use llvm_profparser::coverage::coverage_mapping::read_object_file;
use llvm_profparser::{Counter, CounterType, ExprKind, FunctionRecordV3, RegionKind};
use rustc_hash::FxHashMap;

use crate::findings::inside;

/// Lines by the index of their file in the project's tree.
pub(super) type Lines = BTreeMap<u32, LineSet>;

/// What the counters of one program stand for.
pub(super) struct Mapping {
    /// By the hash of a name.
    functions: FxHashMap<u64, Vec<Function>>,
}

/// A function's record and, for each file that it names, the project's file if it is one.
type Function = (FunctionRecordV3, Vec<Option<u32>>);

/// The counters of the functions that ran, by the hash of each one's name.
pub(super) struct Profile {
    counters: Vec<(u64, Vec<u64>)>,
    pub version: u64,
}

impl Profile {
    pub fn read(path: &Path) -> Option<Self> {
        let profile = guarded(|| llvm_profparser::parse(path).ok())?;
        let ran = profile.records().iter().filter(|it| it.record.counts.iter().any(|it| *it > 0));
        let counters = ran.map(|it| Some((it.name_hash?, it.record.counts.clone())));
        Some(Self { counters: counters.collect::<Option<_>>()?, version: profile.version()? })
    }
}

impl Mapping {
    pub fn read(program: &Path, version: u64, (root, tree): (&Path, &Tree)) -> Option<Self> {
        let mut about = guarded(|| read_object_file(program, version).ok())?;
        let (mut functions, mut files) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for function in std::mem::take(&mut about.cov_fun) {
            let id = function.header.filenames_ref;
            let find = || -> Vec<_> {
                let paths = about.get_files_from_id(id).into_iter();
                paths.map(|it| Some(tree.id(&inside(root, &it)?)?.0)).collect()
            };
            let all = files.entry(id).or_insert_with(find);
            let own =
                function.regions.iter().map(|it| all.get(it.file_id).copied().flatten()).collect();
            functions.entry(function.header.name_hash).or_default().push((function, own));
        }
        Some(Self { functions })
    }

    /// The lines that have a counter.
    pub fn measured(&self) -> Lines {
        lines(self.functions.values().flatten().flat_map(|it| regions(it, |_| true)))
    }

    /// `None` if a function ran that the program does not have, as in another program that it started.
    pub fn ran(&self, profile: &Profile) -> Option<Lines> {
        let mut found = Vec::new();
        for (name, counters) in &profile.counters {
            for function in self.functions.get(name)? {
                let values = values(&function.0, counters);
                let has_run = |it: Counter| value(it, counters, &values) > 0;
                // That the function has run must show, whatever its sums come to.
                found.extend(regions(function, |_| true).take(1).chain(regions(function, has_run)));
            }
        }
        Some(lines(found.into_iter()))
    }
}

fn regions<'f>(
    (function, files): &'f (FunctionRecordV3, Vec<Option<u32>>),
    is_wanted: impl Fn(Counter) -> bool + 'f,
) -> impl Iterator<Item = (u32, (u32, u32))> + 'f {
    let code = function.regions.iter().zip(files).filter(|(it, _)| it.kind == RegionKind::Code);
    code.filter(move |(it, _)| is_wanted(it.count)).filter_map(|(it, file)| {
        let lines = (u32::try_from(it.loc.line_start).ok()?, u32::try_from(it.loc.line_end).ok()?);
        Some(((*file)?, lines)).filter(|_| lines.0 <= lines.1)
    })
}

fn lines(regions: impl Iterator<Item = (u32, (u32, u32))>) -> Lines {
    let mut ranges = BTreeMap::<_, Vec<_>>::new();
    regions.for_each(|(file, lines)| ranges.entry(file).or_default().push(lines));
    ranges.into_iter().map(|(file, it)| (file, LineSet::from_ranges(it))).collect()
}

/// For each of a function's expressions, its two operands. They may refer to later ones.
fn values(function: &FunctionRecordV3, counters: &[u64]) -> Vec<Option<(i64, i64)>> {
    let mut known = vec![None; function.expressions.len()];
    for start in 0..known.len() {
        let mut waiting = vec![start];
        while let Some(&at) = waiting.last().filter(|_| waiting.len() <= known.len()) {
            let operands = [function.expressions[at].lhs, function.expressions[at].rhs];
            let is_due =
                |it: &&Counter| it.is_expression() && known.get(it.id as usize) == Some(&None);
            match operands.iter().find(is_due) {
                Some(operand) => waiting.push(operand.id as usize),
                None => {
                    known[at] = Some(operands.map(|it| value(it, counters, &known)).into());
                    waiting.pop();
                }
            }
        }
    }
    known
}

/// A reference to an expression says whether its operands are added or subtracted.
fn value(counter: Counter, counters: &[u64], operands: &[Option<(i64, i64)>]) -> i64 {
    let (left, right) = operands.get(counter.id as usize).copied().flatten().unwrap_or_default();
    match counter.kind {
        CounterType::Zero => 0,
        CounterType::ProfileInstrumentation => {
            counters.get(counter.id as usize).map_or(0, |it| it.cast_signed())
        }
        CounterType::Expression(ExprKind::Add) => left.saturating_add(right),
        CounterType::Expression(ExprKind::Subtract) => left.saturating_sub(right),
    }
}

/// The parser panics on some files that a killed process has left unfinished.
fn guarded<T>(parse: impl FnOnce() -> Option<T> + std::panic::UnwindSafe) -> Option<T> {
    std::panic::catch_unwind(parse).ok()?
}
