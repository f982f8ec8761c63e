//! Breadth-first search, with the way back.

use knockon_model::FileId;

use crate::Graph;

/// The files that can be reached from some starting files, each by a shortest way.
#[derive(Clone, Debug)]
pub struct Reach {
    steps: Vec<Option<Step>>,
    order: Vec<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// 0 for a starting file.
    pub distance: u32,
    /// The file before this one; itself for a starting file.
    pub via: FileId,
    /// The starting file that the way begins at.
    pub origin: FileId,
}

impl Graph {
    /// `start` and everything that it imports, directly or not.
    pub fn reach_dependencies(&self, start: impl IntoIterator<Item = FileId>) -> Reach {
        Reach::search(self.file_count(), start, |file| {
            self.dependencies(file).iter().map(|edge| edge.file)
        })
    }

    /// `start` and everything that imports it, directly or not.
    pub fn reach_dependents(&self, start: impl IntoIterator<Item = FileId>) -> Reach {
        Reach::search(self.file_count(), start, |file| {
            self.dependents(file).iter().map(|edge| edge.file)
        })
    }
}

impl Reach {
    /// Searches a tree of `files` files along whatever `next` gives.
    pub fn search<I: IntoIterator<Item = FileId>>(
        files: usize,
        start: impl IntoIterator<Item = FileId>,
        mut next: impl FnMut(FileId) -> I,
    ) -> Self {
        let mut reach = Self { steps: vec![None; files], order: Vec::new() };
        for file in start {
            reach.visit(file, Step { distance: 0, via: file, origin: file });
        }
        let mut done = 0;
        while let Some((via, step)) =
            reach.order.get(done).and_then(|&via| Some((via, reach.step(via)?)))
        {
            for file in next(via) {
                reach.visit(file, Step { distance: step.distance + 1, via, origin: step.origin });
            }
            done += 1;
        }
        reach
    }

    fn visit(&mut self, file: FileId, step: Step) {
        let slot = &mut self.steps[file.index()];
        if slot.is_none() {
            *slot = Some(step);
            self.order.push(file);
        }
    }

    pub fn step(&self, file: FileId) -> Option<Step> {
        self.steps[file.index()]
    }

    pub fn contains(&self, file: FileId) -> bool {
        self.step(file).is_some()
    }

    /// Every file reached, nearest first.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, Step)> {
        self.order.iter().filter_map(|&file| Some((file, self.step(file)?)))
    }
}
