//! A change as a list of edits, and the files as they are with some of those undone.

use std::collections::BTreeSet;
use std::ops::Range;

use knockon_model::{FileKind, FileVersion, Language, LineSet, RepoPath};

use super::align::{self, Piece};
use super::needs::Needs;

/// How many neighbours an edit is tried with, where its file does not parse with it alone undone.
const MOST_NEIGHBOURS: usize = 40;

/// An edit's place among the [`Edits`].
pub type EditId = usize;
/// A variant of the tree: the edits that are undone in it.
pub type Undone = BTreeSet<EditId>;

/// One file in the good state and today. `None` where it does not exist.
#[derive(Clone, Debug)]
pub struct FilePair {
    pub good: Option<FileVersion>,
    pub today: Option<FileVersion>,
}

#[derive(Debug)]
pub struct Edits {
    pub(super) files: Vec<FilePair>,
    pub(super) all: Vec<Edit>,
    /// The edits of each file.
    pub(super) of_file: Vec<Range<EditId>>,
    /// Whether each file has a parser, which takes it as it is today.
    parses_today: Vec<bool>,
    needs: Needs,
}

#[derive(Debug)]
pub(super) struct Edit {
    pub file: usize,
    pub part: Part,
}

#[derive(Debug)]
pub(super) enum Part {
    /// The file is new or gone, or its content is not text.
    Content,
    Path,
    ExecutableBit,
    Lines {
        piece: Piece,
        hunk: Range<EditId>,
    },
}

impl Edits {
    pub fn between(files: Vec<FilePair>) -> Self {
        let (mut all, mut of_file) = (Vec::new(), Vec::new());
        for (file, pair) in files.iter().enumerate() {
            let first = all.len();
            all.extend(parts(pair, first).into_iter().map(|part| Edit { file, part }));
            of_file.push(first..all.len());
        }
        let parses_today =
            files.iter().map(|it| it.good.is_some() && it.today.as_ref().is_some_and(parses));
        let parses_today = parses_today.collect();
        let mut edits = Self { files, all, of_file, parses_today, needs: Needs::default() };
        edits.needs = Needs::of(&edits);
        edits
    }

    pub fn all(&self) -> Undone {
        (0..self.all.len()).collect()
    }

    pub fn files(&self) -> &[FilePair] {
        &self.files
    }

    /// Today's path of the edit's file, or the one that it had if it is gone.
    pub fn path(&self, edit: EditId) -> &RepoPath {
        self.files[self.all[edit].file].path()
    }

    /// In today's numbers. A deletion is at the line that follows it, or else at the last.
    pub fn lines(&self, edits: &Undone) -> Vec<(&RepoPath, LineSet)> {
        let of_file = |file: usize| {
            let pair = &self.files[file];
            let text = pair.today.as_ref().or(pair.good.as_ref()).filter(|it| is_text(it));
            let length = text.map_or(0, |it| align::lines(&it.bytes).len() as u32);
            let range = |edit: &EditId| match &self.all[*edit].part {
                Part::Content => Some((1, length)),
                Part::Path | Part::ExecutableBit => None,
                Part::Lines { piece, .. } => {
                    let first = (piece.new.start as u32 + 1).min(length.max(1));
                    Some((first, first.max(piece.new.end as u32)))
                }
            };
            let own = edits.range(self.of_file[file].clone());
            (pair.path(), LineSet::from_ranges(own.filter_map(range)))
        };
        self.files_of(edits).into_iter().map(of_file).collect()
    }

    /// The indexes of the files that `edits` are in.
    pub fn files_of(&self, edits: &Undone) -> BTreeSet<usize> {
        edits.iter().map(|edit| self.all[*edit].file).collect()
    }

    /// One file in a variant. `None` if it does not exist there.
    pub fn version(&self, file: usize, undone: &Undone) -> Option<FileVersion> {
        let mut own = undone.range(self.of_file[file].clone()).peekable();
        let FilePair { good: Some(good), today: Some(today) } = &self.files[file] else {
            let pair = &self.files[file];
            return if own.peek().is_some() { &pair.good } else { &pair.today }.clone();
        };
        let (mut version, mut pieces) = (today.clone(), Vec::new());
        for edit in own {
            match &self.all[*edit].part {
                Part::Content => version = FileVersion { path: version.path, ..good.clone() },
                Part::Path => version.path = good.path.clone(),
                Part::ExecutableBit => version.kind = good.kind,
                Part::Lines { piece, .. } => pieces.push(piece),
            }
        }
        if !pieces.is_empty() {
            version.bytes = with_old_lines(&good.bytes, &today.bytes, &pieces);
        }
        Some(version)
    }

    /// `edits` with the others that must be undone with them, for the code to parse and for each
    /// name that it uses to be defined.
    pub(super) fn with_needed(&self, edits: impl IntoIterator<Item = EditId>) -> Undone {
        let mut undone: Undone = edits.into_iter().collect();
        loop {
            self.needs.complete(&mut undone);
            let files = self.files_of(&undone);
            let Some(file) = files.into_iter().find(|file| !self.is_sound(*file, &undone)) else {
                return undone;
            };
            undone.extend(self.repair(file, &undone));
        }
    }

    /// The same with their whole hunks, and with each edit that mentions what they define.
    pub(super) fn with_related(&self, edits: &Undone) -> Undone {
        let hunks: Undone = edits.iter().flat_map(|edit| self.hunk(*edit)).collect();
        self.with_needed(self.needs.related(&hunks).into_iter().chain(hunks))
    }

    /// The most of `among` that can be undone while all of `kept` stay.
    pub(super) fn all_but(&self, among: &Undone, kept: &Undone) -> Undone {
        let mut kept = kept.clone();
        loop {
            self.needs.add_dependents(&mut kept);
            let undone: Undone = among.difference(&kept).copied().collect();
            let files = self.files_of(&undone);
            let Some(file) = files.into_iter().find(|file| !self.is_sound(*file, &undone)) else {
                return undone;
            };
            let (own, size) = (self.of_file[file].clone(), kept.len());
            let hunks: Vec<_> = kept.range(own.clone()).flat_map(|it| self.hunk(*it)).collect();
            kept.extend(hunks);
            if kept.len() == size {
                kept.extend(own);
            }
        }
    }

    pub(super) fn hunk(&self, edit: EditId) -> Range<EditId> {
        match &self.all[edit].part {
            Part::Lines { hunk, .. } => hunk.clone(),
            _ => edit..edit + 1,
        }
    }

    /// False if undoing only some of the file's edits keeps it from parsing.
    fn is_sound(&self, file: usize, undone: &Undone) -> bool {
        !self.parses_today[file]
            || self.of_file[file].clone().all(|edit| undone.contains(&edit))
            || self.version(file, undone).is_none_or(|it| parses(&it))
    }

    /// The fewest further edits that are found to make the file parse.
    fn repair(&self, file: usize, undone: &Undone) -> Vec<EditId> {
        let own = self.of_file[file].clone();
        let chosen: Undone = undone.range(own.clone()).copied().collect();
        let distance = |edit: EditId| {
            let near =
                chosen.range(..edit).next_back().into_iter().chain(chosen.range(edit..).next());
            near.map(|it| it.abs_diff(edit)).min()
        };
        let mut others: Vec<_> = own.filter(|edit| !chosen.contains(edit)).collect();
        others.sort_by_cached_key(|edit| (distance(*edit), std::cmp::Reverse(*edit)));
        let near = &others[..others.len().min(MOST_NEIGHBOURS)];
        let hunks: Vec<_> = chosen.iter().flat_map(|edit| self.hunk(*edit)).collect();
        let (after, before): (Vec<EditId>, Vec<EditId>) =
            near.iter().partition(|edit| Some(*edit) > chosen.first());
        let growing = (2..=near.len())
            .flat_map(|size| [&after[..], &before[..], near].map(|edits| edits.get(..size)));
        let tries = near.chunks(1).chain(growing.flatten()).chain([&hunks[..]]);
        let mut tries = tries.map(<[EditId]>::to_vec);
        let mends =
            |more: &Vec<EditId>| self.is_sound(file, &chosen.iter().chain(more).copied().collect());
        tries.find(mends).unwrap_or_else(|| others.clone())
    }
}

impl FilePair {
    /// Today's, or else the one that it had.
    pub fn path(&self) -> &RepoPath {
        static NONE: std::sync::LazyLock<RepoPath> = std::sync::LazyLock::new(RepoPath::root);
        self.today.as_ref().or(self.good.as_ref()).map_or(&NONE, |it| &it.path)
    }
}

/// `first` is the id that the first will have.
fn parts(pair: &FilePair, first: EditId) -> Vec<Part> {
    let FilePair { good: Some(good), today: Some(today) } = pair else {
        return vec![Part::Content];
    };
    let mut parts = Vec::from_iter((good.path != today.path).then_some(Part::Path));
    if !is_text(good) || !is_text(today) {
        parts.extend(
            (good.bytes != today.bytes || good.kind != today.kind).then_some(Part::Content),
        );
        return parts;
    }
    parts.extend((good.kind != today.kind).then_some(Part::ExecutableBit));
    for pieces in align::hunks(&align::lines(&good.bytes), &align::lines(&today.bytes)) {
        let hunk = first + parts.len()..first + parts.len() + pieces.len();
        parts.extend(pieces.into_iter().map(|piece| Part::Lines { piece, hunk: hunk.clone() }));
    }
    parts
}

fn with_old_lines(good: &[u8], today: &[u8], pieces: &[&Piece]) -> Vec<u8> {
    let (old, new) = (align::lines(good), align::lines(today));
    let (mut lines, mut next) = (Vec::with_capacity(new.len()), 0);
    for piece in pieces {
        lines.extend(new[next..piece.new.start].iter().chain(&old[piece.old.clone()]));
        next = piece.new.end;
    }
    let mut bytes = Vec::with_capacity(today.len());
    for line in lines.into_iter().chain(&new[next..]) {
        // What was the last line may have had no line end.
        bytes.extend(bytes.last().is_some_and(|it| *it != b'\n').then_some(b'\n'));
        bytes.extend_from_slice(line);
    }
    bytes
}

pub(super) fn is_text(version: &FileVersion) -> bool {
    version.kind != FileKind::Link && !version.bytes.contains(&0)
}

fn parses(FileVersion { path, bytes, .. }: &FileVersion) -> bool {
    let text = || knockon_model::text::decode(bytes);
    match Language::of(path) {
        Some(_) => knockon_syntax::outline(path, &text()).is_some(),
        None => path.extension() == Some("json") && knockon_syntax::is_json(&text()),
    }
}
