//! Which traced tests ran some of today's lines of one file.

use std::collections::BTreeMap;

use knockon_model::{
    ContentId, Context, ContextKind, Evidence, LineHashes, LineMap, LineSet, RecordedResult,
    RepoPath, RunNumber, Span, TestId,
};
use knockon_store::Store;

use crate::Result;

pub(crate) struct FileTraces<'a> {
    /// Each test whose newest trace ran any of the file: the content that it saw, and its lines in that.
    tests: Vec<(&'a TestId, ContentId, Vec<&'a LineSet>)>,
    /// The same for what ran for no test in particular, with whether it ran beneath a cache.
    shared: Vec<(ContentId, &'a LineSet, bool)>,
    /// From each of those contents to today's.
    maps: BTreeMap<ContentId, LineMap>,
}

impl<'a> FileTraces<'a> {
    /// `None` if no trace has seen the file, whose content today is `bytes`.
    pub fn read(
        store: &Store,
        evidence: &'a Evidence,
        path: &RepoPath,
        bytes: &[u8],
    ) -> Result<Option<Self>> {
        let Some(file) = evidence.files.iter().position(|it| it == path) else { return Ok(None) };
        let lines_in = |context: &'a Context| {
            let at = context.lines.binary_search_by_key(&(file as u32), |(at, _)| *at).ok()?;
            Some(&context.lines[at].1)
        };
        let (mut tests, mut runs) = (Vec::new(), BTreeMap::<RunNumber, Option<ContentId>>::new());
        for (id, test) in &evidence.tests {
            let Some(RecordedResult { run, trace: Some(trace), .. }) = newest_trace(&test.results)
            else {
                continue;
            };
            let content = *runs.entry(*run).or_insert_with(|| evidence.content(path, *run));
            let own = evidence
                .contexts_of(trace)
                .filter(|it| !it.is_of_other_tests() && !it.is_called_once());
            let lines: Vec<_> = own.filter_map(lines_in).collect();
            tests.extend(content.filter(|_| !lines.is_empty()).map(|content| (id, content, lines)));
        }
        let seen = || runs.iter().filter_map(|(run, content)| Some((*run, (*content)?)));
        let shared = seen().flat_map(|(run, content)| {
            evidence.shared_contexts(run).filter_map(move |it| {
                Some((content, lines_in(it)?, matches!(it.kind, ContextKind::Cached(_))))
            })
        });
        let (hashes, today) = (store.line_hashes(path)?, LineHashes::of(bytes));
        let map =
            |(content, then): (&ContentId, &LineHashes)| (*content, LineMap::between(then, &today));
        let used = hashes.iter().filter(|(content, _)| seen().any(|it| it.1 == **content));
        Ok(Some(Self { tests, shared: shared.collect(), maps: used.map(map).collect() }))
    }

    /// An edited line stands for those that it replaced. `None` if the lines are newer than every trace.
    pub fn tests_in(&self, span: Span) -> Option<Vec<&'a TestId>> {
        let then = self.earlier_lines(span);
        let has_run = |content, lines: &[&LineSet]| {
            then.get(content)
                .is_some_and(|it| lines.iter().any(|lines| lines.touches(it.first, it.last)))
        };
        let tests = self.tests.iter().filter(|(_, content, lines)| has_run(content, lines));
        (!then.is_empty()).then(|| tests.map(|(id, ..)| *id).collect())
    }

    /// Whether some of the lines ran once for many tests, such as at import.
    pub fn is_shared(&self, span: Span) -> bool {
        self.shared_in(span).next().is_some()
    }

    /// Whether some of them ran beneath a cache, whose later callers no trace shows.
    pub fn is_cached(&self, span: Span) -> bool {
        self.shared_in(span).any(|is_cached| is_cached)
    }

    fn shared_in(&self, span: Span) -> impl Iterator<Item = bool> {
        let then = self.earlier_lines(span);
        self.shared.iter().filter_map(move |(content, lines, is_cached)| {
            let span = then.get(content)?;
            lines.touches(span.first, span.last).then_some(*is_cached)
        })
    }

    fn earlier_lines(&self, span: Span) -> BTreeMap<ContentId, Span> {
        self.maps.iter().filter_map(|(content, map)| Some((*content, map.earlier(span)?))).collect()
    }
}

pub(super) fn newest_trace(results: &[RecordedResult]) -> Option<&RecordedResult> {
    results.iter().find(|result| result.trace.is_some())
}
