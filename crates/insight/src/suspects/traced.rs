//! Ranking for failures whose tests were traced.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::Span;
use rustc_hash::FxHashMap;

use super::candidates::{Candidate, Edit};
use super::carried::TracePair;
use super::paths::FailedPath;
use super::program::{Node, Nodes, Program};
use super::ranking::{Contest, FailedTest, Ranking, Scored};
use super::signs::Sign;
use super::spectrum::{self, Spectrum};
use crate::Project;

/// Spreads the usual sums of weights over the scores from 0 to 1.
const SPREAD: f64 = 5.0;
/// A line stands out if it is about twice as likely as the next. Weights count twice here.
const CLEAR_LEAD: f64 = 1.3;

/// Adds to `candidates` what a test ran, if no change can be blamed for its failure.
pub(super) fn rank(
    project: Project<'_>,
    candidates: &mut Vec<Candidate>,
    cases: &[&FailedTest<'_>],
    passing: &[TracePair<'_>],
) -> Ranking {
    let pairs: Vec<_> = cases.iter().filter_map(|case| case.traces).collect();
    if pairs.is_empty() {
        return Ranking::default();
    }
    let ran = pairs.iter().flat_map(|it| it.now.lines()).map(|it| it.path);
    let program = Program::read(project, ran.chain(candidates.iter().map(|it| &it.path)).collect());
    let mut places: Vec<_> = candidates.iter().map(|it| Place::of(&program, it)).collect();
    let defined =
        places.iter().filter_map(|it| it.node).filter(|it| program.function(*it).is_none());
    let defined: Vec<_> = defined.collect();
    let loaded = loaded(&program, &pairs);

    let mut unchanged = BTreeMap::new();
    let mut findings = Vec::new();
    for (case, traces) in cases.iter().zip(pairs) {
        let failed = FailedPath::of(&program, case.record, traces, &defined);
        let own = candidates
            .iter()
            .zip(&places)
            .enumerate()
            .filter(|(_, it)| it.0.is_among(case.changes));
        let found = own.filter_map(|(at, (candidate, place))| {
            Some(Finding::new(
                at,
                link(candidate, place, &failed, traces, &loaded)?,
                place,
                &failed,
            ))
        });
        let mut found: Vec<_> = found.collect();
        // A new test is itself a change, but is mostly written to show a fault elsewhere.
        let is_in_test = |it: &Finding| candidates[it.candidate].path == *traces.now.file;
        let is_remote = |it: &Finding| it.link == Link::Loaded && traces.before.is_none();
        if found.iter().all(|it| is_remote(it) || is_in_test(it)) {
            let is_product = |node: &Node| program.path(*node) != traces.now.file;
            for node in failed.paths.ran.iter().copied().filter(is_product).collect::<BTreeSet<_>>()
            {
                let Some(candidate) = as_candidate(project, &program, node) else { continue };
                let at = *unchanged.entry(node).or_insert_with(|| {
                    candidates.push(candidate);
                    places.push(Place {
                        node: Some(node),
                        proxies: vec![node],
                        gap: None,
                        is_part: false,
                    });
                    candidates.len() - 1
                });
                let mut finding = Finding::new(at, Link::Ran, &places[at], &failed);
                finding.signs.push((Sign::Unchanged, 1.0));
                found.push(finding);
            }
        }
        findings.push(found);
    }
    name_functions(project, candidates);
    Tally::of(&program, &places, &findings, passing).ranking(candidates, &findings)
}

/// Where a candidate is in the program. One in a data file is nowhere.
struct Place {
    node: Option<Node>,
    proxies: Vec<Node>,
    /// The line before which code may be gone.
    gap: Option<u32>,
    /// The gap is inside a statement. Python reports no line for some parts, such as constants.
    is_part: bool,
}

impl Place {
    fn of(program: &Program, candidate: &Candidate) -> Self {
        let node = program.node_at(&candidate.path, candidate.line);
        let gap = candidate.gap().or((candidate.edit == Edit::Blanked).then_some(candidate.line));
        let is_part = candidate.is_code
            && node.zip(gap).is_some_and(|(node, gap)| {
                candidate.line == gap && program.statement(node).line < gap
            });
        let proxies = node.map(|node| program.proxies(node)).unwrap_or_default();
        Self { node, proxies, gap, is_part }
    }
}

/// How a failing test depends on a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    /// Its last pass ran lines that are gone.
    Lost,
    Ran,
    /// It ran a statement that uses what the candidate defines.
    Used,
    Opened,
    Loaded,
}

fn link(
    candidate: &Candidate,
    place: &Place,
    failed: &FailedPath<'_>,
    traces: TracePair<'_>,
    loaded: &Nodes,
) -> Option<Link> {
    if matches!(candidate.edit, Edit::File(_)) {
        let mut both = traces.before.into_iter().chain([traces.now]);
        return both.any(|it| it.used(&candidate.path)).then_some(Link::Opened);
    }
    let ran = |node: &Node| failed.paths.ran.contains(node);
    let is_loaded = place.node.is_some_and(|node| loaded.contains(&node));
    let was_loaded = || place.gap.is_some_and(|gap| failed.loaded_deleted(&candidate.path, gap));
    match place.gap.and_then(|gap| failed.ran_deleted(&candidate.path, gap)) {
        Some(true) => Some(Link::Lost),
        Some(false) if was_loaded() => Some(Link::Loaded),
        // Nothing shows that more than a comment changed.
        _ if candidate.edit == Edit::Blanked => None,
        Some(false) if place.node.is_some() && !place.is_part => None,
        _ if place.node.as_ref().is_some_and(ran) => Some(Link::Ran),
        _ if place.proxies.iter().any(ran) => Some(Link::Used),
        _ if place.node.is_none() && traces.now.opened(&candidate.path) => Some(Link::Opened),
        _ if place.node.is_none() && traces.now.used(&candidate.path) => Some(Link::Loaded),
        _ => is_loaded.then_some(Link::Loaded),
    }
}

/// The statements that ran for no test in particular.
fn loaded(program: &Program, pairs: &[TracePair<'_>]) -> Nodes {
    let runs: FxHashMap<_, _> =
        pairs.iter().map(|it| (std::ptr::from_ref(it.now.run), it.now.run)).collect();
    let scripts: BTreeSet<_> = runs.values().flat_map(|run| run.loaded_scripts()).collect();
    let of_others = pairs.iter().flat_map(|it| it.now.lines_of_others());
    let lines = runs.values().flat_map(|run| run.shared_lines()).chain(of_others);
    let ran = lines.flat_map(|it| program.nodes_at(it.path, it.with_successors()));
    ran.chain(scripts.into_iter().flat_map(|path| program.top_level(path))).collect()
}

fn as_candidate(project: Project<'_>, program: &Program, node: Node) -> Option<Candidate> {
    let (path, line) = (program.path(node), program.statement(node).line);
    Some(Candidate {
        path: path.clone(),
        file: Some(project.tree().id(path)?),
        line,
        statement: Span { first: line, last: line },
        function: None,
        edit: Edit::None,
        is_code: true,
        among: Vec::new(),
    })
}

fn name_functions(project: Project<'_>, candidates: &mut [Candidate]) {
    let mut outlines = FxHashMap::default();
    for it in candidates.iter_mut().filter(|it| it.edit == Edit::None) {
        let read = || knockon_syntax::outline(&it.path, &project.files.text(&it.path)?);
        let outline = outlines.entry(it.file).or_insert_with(read);
        it.function = outline.as_ref().and_then(|outline| outline.function_at(it.line)).cloned();
    }
}

/// What one failure says about one candidate.
#[derive(Clone, Debug)]
struct Finding {
    candidate: usize,
    link: Link,
    signs: Vec<(Sign, f64)>,
}

impl Finding {
    fn new(candidate: usize, link: Link, place: &Place, failed: &FailedPath<'_>) -> Self {
        let mut signs = place.node.map(|node| failed.signs(node)).unwrap_or_default();
        signs.extend((link == Link::Loaded).then_some((Sign::OnlyLoaded, 1.0)));
        Self { candidate, link, signs }
    }

    fn weight(&self) -> f64 {
        self.signs.iter().map(|(sign, strength)| sign.weight() * strength).sum()
    }

    /// What `all` say of one candidate, on average.
    fn joined(all: &[&Self]) -> Option<Self> {
        let closest = all.iter().min_by_key(|it| it.link)?;
        let mut signs = BTreeMap::new();
        for (sign, strength) in all.iter().flat_map(|it| &it.signs) {
            *signs.entry(*sign).or_default() += strength / all.len() as f64;
        }
        Some(Self { signs: signs.into_iter().collect(), ..**closest })
    }
}

struct Tally {
    spectra: Vec<Spectrum>,
    failing: u32,
    passing: u32,
}

impl Tally {
    fn of(
        program: &Program,
        places: &[Place],
        findings: &[Vec<Finding>],
        passing: &[TracePair<'_>],
    ) -> Self {
        let mut spectra = vec![Spectrum::default(); places.len()];
        findings
            .iter()
            .flatten()
            .filter(|it| it.link != Link::Loaded)
            .for_each(|it| spectra[it.candidate].failing += 1);
        let mut watchers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, place) in places.iter().enumerate() {
            place.proxies.iter().for_each(|node| watchers.entry(*node).or_default().push(at));
        }
        spectrum::count_passing(program, &watchers, passing, &mut spectra);
        // What only ran at import can explain every failure, and every pass speaks against it.
        for spectrum in spectra.iter_mut().filter(|it| it.failing == 0) {
            let (failing, undisturbed) = (findings.len() as u32, passing.len() as u32);
            *spectrum = Spectrum { failing, undisturbed, ..Spectrum::default() };
        }
        Self { spectra, failing: findings.len() as u32, passing: passing.len() as u32 }
    }

    fn ranking(&self, candidates: &[Candidate], findings: &[Vec<Finding>]) -> Ranking {
        let mut by_candidate = vec![Vec::new(); self.spectra.len()];
        findings.iter().flatten().for_each(|it| by_candidate[it.candidate].push(it));
        let joined: Vec<_> = by_candidate.iter().map(|all| Finding::joined(all)).collect();
        // The head of a function that a test never called is loaded with its module.
        let is_uncalled_head = |it: &Finding| {
            let Candidate { line, function, .. } = &candidates[it.candidate];
            it.link == Link::Loaded && function.as_ref().is_some_and(|it| *line < it.body.first)
        };
        // A failure is blamed on what it depends on, as all the failures together rank that.
        let likeliest = |found: &Vec<Finding>| {
            let weighed = found.iter().filter_map(|own| {
                let joined = joined[own.candidate].as_ref()?;
                // That other failures ran a line says nothing for one that only loaded it.
                if is_uncalled_head(own)
                    || (own.link == Link::Loaded && joined.link != Link::Loaded)
                {
                    let alone =
                        Spectrum { failing: 1, undisturbed: self.passing, ..Spectrum::default() };
                    return Some((2.0 * (own.weight() + alone.weight(1)), own.candidate, own));
                }
                Some((self.weight(own) + self.weight(joined), own.candidate, own))
            });
            let is_rival = |it: &&Finding| !is_uncalled_head(it);
            let is_alone =
                |own: &Finding| own.link == Link::Ran && found.iter().filter(is_rival).count() == 1;
            let test = (CLEAR_LEAD, |own| self.has_evidence(own) || is_alone(own));
            Contest::of(candidates, weighed.collect(), test, |_, _, own| self.scored(own))
        };
        Ranking {
            overall: joined.iter().flatten().map(|it| self.scored(it)).collect(),
            by_case: findings.iter().map(likeliest).collect(),
        }
    }

    /// Whether more speaks for it than that the test ran it, as tests that still pass do.
    fn has_evidence(&self, finding: &Finding) -> bool {
        let is_telling =
            |(sign, _): &(Sign, f64)| matches!(sign, Sign::Raised | Sign::Turns | Sign::Skips);
        finding.link == Link::Lost
            || finding.signs.iter().any(is_telling)
            || (finding.link != Link::Loaded && self.spectra[finding.candidate].undisturbed == 0)
    }

    fn weight(&self, finding: &Finding) -> f64 {
        finding.weight() + self.spectra[finding.candidate].weight(self.failing)
    }

    fn scored(&self, finding: &Finding) -> Scored {
        let spectrum = self.spectra[finding.candidate];
        let tests = spectrum.words(self.failing);
        let link = match finding.link {
            Link::Lost => format!("{} used to run that code", spectrum.failing_words(self.failing)),
            Link::Ran => format!("{tests} ran it"),
            Link::Used => format!("{tests} used what it defines"),
            Link::Opened => "a failing test loads or opens it".to_owned(),
            Link::Loaded => "it ran before the failing test, at import or for a cache".to_owned(),
        };
        let told = finding
            .signs
            .iter()
            // The signs are those of the line that stands there now.
            .filter(|_| finding.link != Link::Lost)
            .filter_map(|(sign, strength)| Some(((sign.weight() * strength).abs(), sign.words()?)));
        let why = match told.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, words)) => format!("{link}; {words}"),
            None => link,
        };
        let score = 1.0 / (1.0 + (-self.weight(finding) / SPREAD).exp());
        Scored { candidate: finding.candidate, score, why }
    }
}
